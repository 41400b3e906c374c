// What only the C++ API shows. tests/tools compares files and printing with NumPy's.
#include <sstream>
#include <tenon/nn/state.hpp>

#include "support/support.hpp"

namespace tenon::test {

TEST_CASE("saving, loading and printing row-major elements calls no kernel") {
  const TemporaryFolder folder;
  const Runtime runtime = strict("reference");
  const Use scope = use(runtime);
  const Tensor original = arange(5000).reshape({50, 100});
  original.synchronize();
  runtime.reset_stats();

  save(folder.path() / "x.npy", original[slice(1, {})]);
  const Tensor loaded = load(folder.path() / "x.npy");
  CHECK(to_string(loaded[{0, slice({}, {}, -40)}]) == "[199 159 119]");
  CHECK(runtime.stats().backends.at("reference").calls == 0);
  CHECK(loaded.runtime() == runtime);
  CHECK(identical(loaded, original[slice(1, {})]));
}

TEST_CASE("printing reads only the elements that it shows") {
  const Use scope = use(strict("reference"));
  std::ostringstream out;
  out << broadcast_to(array(7), {std::int64_t{1} << 50});
  CHECK(out.str() == "[7 7 7 ... 7 7 7]");
}

TEST_CASE("bfloat16 prints with the fewest digits that identify it") {
  const Use scope = use(strict("reference"));
  // The neighbours of 3.140625 are 3.125 and 3.15625.
  CHECK(to_string(array({0.1, 3.140625, -2}, bfloat16)) == "[ 0.1   3.14 -2.  ]");
  CHECK(to_string(array(1e30, bfloat16)) == "1e+30");
}

TEST_CASE("bools that nobody has set are false, and the caller's own print whatever their bytes") {
  const Use scope = use(strict("reference"));
  for (const std::int64_t count : {9, 5000}) {
    full({count}, 16, uint8).synchronize();  // Its memory is used again.
    const Tensor fresh = empty({count}, boolean);
    const HostAccess access = fresh.access();
    CHECK(std::string_view(static_cast<const char*>(access.bytes()), count) ==
          std::string(count, 0));
  }
  std::array<std::uint8_t, 2> bytes{16, 0};
  CHECK(to_string(asarray(Memory{bytes.data(), boolean, {2}})) == "[ True False]");
}

TEST_CASE("names from a file stay text in the errors of loading a model") {
  const TemporaryFolder folder;
  const Use scope = use(strict("reference"));
  const std::string path = folder.path() / "x.safetensors";
  save_safetensors(path, {{"\x1b[2J", zeros({1})}});
  CHECK_ERROR(nn::load_state_dict({}, Archive(path).load_all()), ValueError, R"('\x1b[2J')");
}

TEST_CASE("a file name that the system would cut short is refused") {
  const TemporaryFolder folder;
  const Use scope = use(strict("reference"));
  CHECK_ERROR(save((folder.path() / "a").string() + '\0' + "b", zeros({1})), IoError, "NUL");
  CHECK_ERROR(load(""), IoError, "empty");
  CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace tenon::test
