#include "pipeline/shader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/compile/embedded.hpp"
#include "gpu/compile/source.hpp"

namespace tenon::vulkan {

std::span<const gpu::EmbeddedFile> shader_files();

namespace {

std::string flag(bool value) { return value ? "1" : "0"; }

bool is_packed(const gpu::Element& element, const Traits& traits) {
  return element.is_narrow() &&
         !(element.bytes == 1 ? traits.has_8_bit_storage : traits.has_16_bit_storage);
}

std::string declare_words(const Interface& interface) {
  std::string text = interface.pushes_words
                         ? "layout(push_constant)"
                         : fmt::format("layout(binding = {}, std140)", interface.buffer_count);
  text += " uniform Words {\n";
  for (std::uint32_t word = 0; word < interface.word_count; ++word) {
    text += fmt::format("uint word{};\n", word);
  }
  return text + "};\n";
}

std::string declare_operand(const gpu::Launch& launch, std::size_t number, const Traits& traits,
                            gpu::Words words) {
  const gpu::Operand& operand = launch.operands()[number];
  const gpu::Element& element = *operand.element;
  const bool packed = is_packed(element, traits);
  const int bits = 8 * element.bytes;
  const std::size_t address = launch.words().size() + (2 * number);
  const std::string stored(element.stored);
  for (const std::string stem : {"Block", "block", "read", "write"}) {
    words[stem] = stem + "_" + operand.name.text();
  }
  words.insert({{"Stored", stored},
                {"Cell", element.is_narrow() && !packed ? fmt::format("uint{}_t", bits) : stored},
                {"CELL_BYTES", std::to_string(packed ? 4 : element.bytes)},
                {"BINDING", std::to_string(number)},
                {"BASE", fmt::format("uvec2(word{}, word{})", address, address + 1)},
                {"QUALIFIER", operand.writes ? "" : "readonly"},
                {"READS", flag(operand.reads)},
                {"WRITES", flag(operand.writes)},
                {"IS_PACKED", flag(packed)},
                {"BITS", std::to_string(bits)},
                {"IN_WORD", std::to_string(32 / bits)},
                {"MASK", bits == 8 ? "0xFFu" : "0xFFFFu"}});
  return gpu::substitute(gpu::text_of(shader_files(), "operand.glsl"), words);
}

}  // namespace

Interface::Interface(const gpu::Launch& launch, const Traits& traits)
    : by_address(launch.is_large()),
      word_count(launch.words().size() + (by_address ? 2 * launch.operands().size() : 0)),
      buffer_count(by_address ? 0 : launch.operands().size()),
      pushes_words(4 * word_count <= traits.push_bytes) {}

std::string write_shader(const gpu::Launch& launch, const Traits& traits) {
  const Interface interface(launch, traits);
  const gpu::Source source = gpu::write_source(launch, gpu::Language::glsl);
  gpu::Words words = source.globals;
  words["BY_ADDRESS"] = flag(interface.by_address);
  std::string rest = source.library + declare_words(interface);
  for (std::size_t number = 0; number < launch.operands().size(); ++number) {
    rest += declare_operand(launch, number, traits, words);
  }
  rest += source.body + "void main() { run(); }\n";
  words.insert({{"HAS_INT64", flag(rest.find("int64_t") != std::string::npos)},
                {"HAS_8_BIT_STORAGE", flag(rest.find("uint8_t") != std::string::npos)},
                {"HAS_16_BIT_STORAGE", flag(rest.find("uint16_t") != std::string::npos)},
                {"HAS_SUBGROUPS", flag(launch.subgroup_size() > 1)}});
  return gpu::substitute(gpu::text_of(shader_files(), "prelude.glsl"), words) + rest;
}

}  // namespace tenon::vulkan
