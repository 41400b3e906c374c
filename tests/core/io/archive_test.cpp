// What only the C++ API shows. tests/tools compares the files with other programs'.
#include <sys/resource.h>

#include <fstream>

#include "support/watched.hpp"

namespace tenon::test {
namespace {

constexpr std::int64_t mapped_length = 100'000;

bool is_mapped(const std::string& path) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(path) != std::string::npos) {
      return true;
    }
  }
  return false;
}

std::int64_t peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

/// A .safetensors file whose tensor "w" is large enough to be mapped.
struct Weights {
  Weights() { save_safetensors(path, {{"w", original}}); }

  TemporaryFolder folder;
  Use scope = use(strict("reference"));
  std::string path = folder.path() / "w.safetensors";
  Tensor original = arange(mapped_length).astype(float32);
};

std::vector<NamedTensor> mixed_tensors() {
  return {{"z", array({1, 2, 3}, uint8)}, {"a", array({1.5, -2.0})}, {"m", array(7, int16)}};
}

/// The same tensors in each kind of file.
std::vector<std::string> saved_each_way(const TemporaryFolder& folder) {
  std::vector<std::string> paths{folder.path() / "0", folder.path() / "1", folder.path() / "2"};
  save_npz(paths[0], mixed_tensors());
  save_npz(paths[1], mixed_tensors(), Compression::deflate);
  save_safetensors(paths[2], mixed_tensors(), {{"key", "value"}});
  return paths;
}

}  // namespace

TEST_CASE("an archive keeps its tensors in order") {
  const TemporaryFolder folder;
  const Use scope = use(strict("reference"));
  for (const std::string& path : saved_each_way(folder)) {
    const Archive archive(path);
    CHECK(archive.names() == std::vector<std::string>{"z", "a", "m"});
    CHECK(archive.contains("m"));
    CHECK_FALSE(archive.contains("m.npy"));
    CHECK(archive.metadata() == (path.ends_with('2') ? Metadata{{"key", "value"}} : Metadata{}));
    for (std::size_t n = 0; n < 3; ++n) {
      CHECK(identical(archive.load_all().at(n).tensor, mixed_tensors()[n].tensor));
    }
  }
}

TEST_CASE("a file that is cut anywhere is refused, and no changed byte spoils an .npz unnoticed") {
  const TemporaryFolder folder;
  const Use scope = use(strict("reference"));
  for (const std::string& path : saved_each_way(folder)) {
    std::ifstream file(path, std::ios::binary);
    const std::string whole{std::istreambuf_iterator<char>(file), {}};
    for (std::size_t at = 0; at < whole.size(); ++at) {
      CAPTURE(path, at);
      CHECK_THROWS_AS(Archive(folder.write("cut", whole.substr(0, at))), IoError);
      std::string changed = whole;
      changed[at] = static_cast<char>(~changed[at]);
      const auto loaded = attempt([&] { return Archive(folder.write("bad", changed)).load_all(); });
      CHECK((loaded || loaded.error().kind() == ErrorKind::io));
      for (std::size_t n = 0; loaded && !path.ends_with('2') && n < 3; ++n) {
        CHECK(identical(loaded.value().at(n).tensor, mixed_tensors()[n].tensor));
      }
    }
  }
}

TEST_CASE("names that a reader could not get back are refused") {
  const TemporaryFolder folder;
  const Use scope = use(strict("reference"));
  const std::string path = folder.path() / "x";
  const Tensor x = zeros({1});
  CHECK_ERROR(save_npz(path, {{"a", x}, {"a", x}}), IoError, "two tensors are named 'a'");
  CHECK_ERROR(save_npz(path, {{"a", x}, {"a.npy", x}}), IoError, "could not tell");
  CHECK_ERROR(save_npz(path, {{std::string("a\0b", 3), x}}), IoError, "NUL");
  CHECK_ERROR(save_npz(path, {{std::string(65532, 'a'), x}}), IoError, "at most 65531 bytes");
  CHECK_ERROR(save_safetensors(path, {{"a", x}, {"a", x}}), IoError, "two tensors");
  CHECK_ERROR(save_safetensors(path, {{"__metadata__", x}}), IoError, "keeps that name");
  for (const char* text : {"\x80", "\xc3", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    CHECK_ERROR(save_safetensors(path, {{text, x}}), IoError, "UTF-8");
    CHECK_ERROR(save_safetensors(path, {}, {{"key", text}}), IoError, "UTF-8");
  }
  CHECK_ERROR(save(path + ".npz", x), IoError, "save_npz");
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE_METHOD(Weights, "a mapping lasts as long as its tensor, and can be declined") {
  Tensor loaded = Archive(path).load("w");
  CHECK(is_mapped(path));
  CHECK(identical(loaded, original));
  loaded = Archive(path, {.mapped = false}).load("w");
  CHECK_FALSE(is_mapped(path));
  CHECK(identical(loaded, original));
}

TEST_CASE_METHOD(Weights, "a write to a mapped tensor reaches neither the file nor another load") {
  const Archive archive(path);
  Tensor changed = archive.load("w");
  const Tensor other = archive.load("w");
  changed += 1;
  CHECK(identical(changed, original + 1));
  CHECK(identical(other, original));
  CHECK(identical(Archive(path).load("w"), original));
}

TEST_CASE_METHOD(Weights, "saving over a mapped file leaves its tensors as they were") {
  const Archive archive(path);
  const Tensor loaded = archive.load("w");
  save_safetensors(path, {{"w", loaded[slice({}, {}, -2)]}});
  CHECK(identical(loaded, original));
  CHECK(identical(archive.load("w"), original));
  CHECK(identical(Archive(path).load("w"), original[slice({}, {}, -2)]));
}

TEST_CASE_METHOD(Weights, "a file that shrinks after it was opened gives an error") {
  const Archive archive(path);
  std::filesystem::resize_file(path, 1000);
  CHECK_ERROR(archive.load("w"), IoError, "truncated");
}

TEST_CASE_METHOD(Weights, "mapped weights are fused, and go to a device once") {
  Watched watched("backend: remote", {"remote"});
  const Tensor loaded = Archive(path).load("w");
  for (int i = 0; i < 3; ++i) {
    ((loaded * 2) + 1).synchronize();
  }
  CHECK(is_mapped(path));
  CHECK(watched.stats("remote").calls == 3);
  CHECK(watched.stats("remote").transferred_bytes == mapped_length * 4);
}

TEST_CASE("a large tensor is mapped without being read") {
  const TemporaryFolder folder;
  const Use scope = use(strict("reference"));
  const std::string header =
      R"({"w":{"dtype":"U8","shape":[3000000000],"data_offsets":[0,3000000000]}})";
  const std::string start = static_cast<char>(header.size()) + std::string(7, '\0') + header;
  const std::string path = folder.write("sparse", start);
  std::filesystem::resize_file(path, start.size() + 3'000'000'000);
  const std::int64_t before = peak_mebibytes();
  const Tensor loaded = Archive(path).load("w");
  loaded.set({-1}, 9);
  CHECK(to_string(loaded) == "[0 0 0 ... 0 0 9]");
  CHECK(peak_mebibytes() - before < 128);
}

TEST_CASE("saving a view does not copy it whole") {
  const Use scope = use(strict("cpu-tbb"));
  const Tensor view = broadcast_to(arange(1 << 20), {32, 1 << 20});  // 256 MiB
  const std::int64_t before = peak_mebibytes();
  save("/dev/null", view);
  save_npz("/dev/null", {{"a", view}});
  save_safetensors("/dev/null", {{"a", view}});
  CHECK(peak_mebibytes() - before < 128);
}

}  // namespace tenon::test
