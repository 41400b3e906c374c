// What libFuzzer calls. `--parser=NAME` chooses the target.
#include <clocale>
#include <cstdint>
#include <map>
#include <tenon/runtime.hpp>

#include "checks.hpp"
#include "targets.hpp"

namespace {

void (*target)(std::string_view) = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  namespace fuzz = tenon::fuzz;
  const std::map<std::string_view, decltype(target)> targets{
      {"--parser=npy", fuzz::npy},
      {"--parser=npz", fuzz::archive},
      {"--parser=safetensors", fuzz::archive},
      {"--parser=einsum", fuzz::subscripts},
      {"--parser=eval", fuzz::expression},
      {"--parser=config", fuzz::configuration},
      {"--parser=capabilities", fuzz::capabilities}};
  fuzz::require(*count > 1 && targets.contains((*arguments)[1]), "--parser=NAME comes first");
  target = targets.at((*arguments)[1]);
  fuzz::require(std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr, "the system has a UTF-8 locale");
  tenon::Config config;
  config.sealed = true;
  tenon::set_default_runtime(tenon::Runtime(config));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  if (target != tenon::fuzz::expression || seed % 3 == 0) {
    return LLVMFuzzerMutate(data, size, most);
  }
  char* text = reinterpret_cast<char*>(data);
  return tenon::fuzz::random_call({text, size}, seed).copy(text, most);
}
// NOLINTEND(readability-identifier-naming)
