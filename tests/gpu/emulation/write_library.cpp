// Writes the C++ file that defines emulation::functions, from the linker's output.
#include <fmt/core.h>

#include <fstream>
#include <tenon/op_table.hpp>
#include <vector>

#include "gpu/compile/linker.hpp"

namespace {

using namespace tenon;

std::vector<std::string> function_names() {
  std::vector<std::string> names{"real_cos_sin_of_turns"};
  for (const OpInfo& op : elementwise_ops) {
    if (!gpu::has_definitions(op)) {
      continue;
    }
    if (op.takes(float32)) {
      names.push_back(fmt::format("real_{}", op.name));
    }
    if (op.takes(complex64)) {
      names.push_back(fmt::format("complex_{}", op.name));
    }
  }
  return names;
}

std::string with_device_division(std::string text) {
  constexpr std::string_view tag = "/ ByDevice() ";
  for (auto at = text.find('/'); at != std::string::npos;
       at = text.find('/', at + tag.size() + 1)) {
    text.insert(at, tag);
  }
  return text;
}

}  // namespace

int main(int argument_count, char** arguments) {
  if (argument_count != 2) {
    fmt::print(stderr, "usage: write_gpu_library OUTPUT\n");
    return 2;
  }
  std::ofstream out(arguments[1]);
  out << "#include \"gpu/emulation/prelude.hpp\"\n// NOLINTBEGIN\nnamespace tenon::emulation {\n";
  std::map<DType, std::string> rows;
  for (const bool is_cuda : {false, true}) {
    // The language decides only how literals are spelled.
    gpu::Linker linker(gpu::Language::cuda, {{"IS_CUDA", is_cuda ? "1" : "0"}});
    const std::string space = is_cuda ? "cuda" : "vulkan";
    for (const DType dtype : {float32, float64}) {
      for (const std::string& name : function_names()) {
        rows[dtype] += fmt::format("{{\"{}\", {}, call<{}::{}>}},\n", name, is_cuda, space,
                                   linker.instantiate(name, dtype));
      }
    }
    out << fmt::format("namespace {} {{\n{}}}\n", space,
                       with_device_division(linker.definitions()));
  }
  for (const auto& [dtype, text] : rows) {
    out << fmt::format(
        "template <> std::span<const Function<{0}>> functions() {{\n"
        "static constexpr Function<{0}> all[] = {{\n{1}}};\nreturn all;\n}}\n",
        dtype == float32 ? "float" : "double", text);
  }
  out << "}\n// NOLINTEND\n" << std::flush;
  return out ? 0 : 1;
}
