#include "compile/text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/compile/embedded.hpp"
#include "gpu/compile/source.hpp"

namespace tenon::cuda {

std::span<const gpu::EmbeddedFile> cuda_files();

namespace {

std::string filled_in(const char* file, const gpu::Words& words) {
  return gpu::substitute(gpu::text_of(cuda_files(), file), words);
}

/// The type that has an element's bits, and its size.
std::string cell_of(const gpu::Element& element) {
  if (element.is_narrow()) {
    return element.bytes == 1 ? "Byte" : "Short";
  }
  return std::string(element.stored);
}

std::string declare_operand(const gpu::Operand& operand, gpu::Words words) {
  for (const std::string stem : {"cells", "read", "write", "Lanes", "read_lanes", "write_lanes"}) {
    words[stem] = stem + "_" + operand.name.text();
  }
  const int lane_bytes = operand.lanes * operand.element->bytes;
  const gpu::Element& piece = gpu::raw(std::min(lane_bytes, 16));
  words.insert({{"Stored", std::string(operand.element->stored)},
                {"Cell", cell_of(*operand.element)},
                {"Piece", cell_of(piece)},
                {"PIECES", std::to_string(lane_bytes / piece.bytes)},
                {"LANES", std::to_string(operand.lanes)},
                {"HAS_LANES", operand.lanes > 1 ? "1" : "0"},
                {"READS", operand.reads ? "1" : "0"},
                {"WRITES", operand.writes ? "1" : "0"}});
  return filled_in("operand.cu", words);
}

}  // namespace

std::string kernel_name(const gpu::Launch& launch) {
  const std::string_view file = launch.files().back();
  return fmt::format("tenon_{}", file.substr(0, file.find('.')));
}

std::string write_kernel(const gpu::Launch& launch) {
  static const std::string prelude = filled_in("prelude.cu", {});
  gpu::Source source = gpu::write_source(launch, gpu::Language::cuda);
  std::string operands;
  for (const gpu::Operand& operand : launch.operands()) {
    operands += declare_operand(operand, source.globals);
  }
  std::string words;
  for (std::size_t word = 0; word < launch.words().size(); ++word) {
    words += fmt::format("{}word{}", word == 0 ? "uint " : ", ", word);
  }
  source.globals.insert({{"PRELUDE", prelude},
                         {"LIBRARY", std::move(source.library)},
                         {"OPERANDS", std::move(operands)},
                         {"WORDS", words + ";"},
                         {"BODY", std::move(source.body)},
                         {"NAME", kernel_name(launch)}});
  return filled_in("kernel.cu", source.globals);
}

}  // namespace tenon::cuda
