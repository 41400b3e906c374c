#include "pipeline/spirv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tenon/plugin/beside.hpp>
#include <tenon/plugin/guard.hpp>

#include "compiler/compiler.hpp"

namespace tenon::vulkan {
namespace {

// Numbers from the SPIR-V specification.
constexpr std::size_t header_words = 5;
enum Opcode : std::uint32_t {
  op_extended = 12,
  op_entry_point = 15,
  op_execution_mode = 16,
  op_capability = 17,
  op_decorate = 71,
};
constexpr std::array<std::uint32_t, 5> float_arithmetic{127, 129, 131, 133, 136};  // - + - * /
constexpr std::uint32_t extended_fma = 50;
constexpr std::uint32_t no_contraction = 42;

struct Control {
  bool FloatControls::* is_offered;
  std::uint32_t capability;
  std::uint32_t execution_mode;
};
constexpr std::array controls{Control{&FloatControls::keeps_denormals, 4464, 4459},
                              Control{&FloatControls::keeps_specials, 4466, 4461},
                              Control{&FloatControls::rounds_to_nearest, 4467, 4462}};

constexpr std::array widths{std::pair{&Traits::float16, 16U}, std::pair{&Traits::float32, 32U},
                            std::pair{&Traits::float64, 64U}};

void append(Spirv& code, Opcode opcode, std::initializer_list<std::uint32_t> operands) {
  code.push_back((static_cast<std::uint32_t>(operands.size() + 1) << 16U) | opcode);
  code.insert(code.end(), operands);
}

/// GLSL's `precise` stops at a function call, and glslang has no words for the float controls.
Spirv with_strict_arithmetic(const Spirv& code, const Traits& traits) {
  const auto next = [&](std::size_t at) { return at + (code[at] >> 16U); };
  std::uint32_t entry = 0;
  Spirv decorations;
  for (std::size_t at = header_words; at < code.size(); at = next(at)) {
    const std::uint32_t opcode = code[at] & 0xFFFFU;
    entry = opcode == op_entry_point ? code[at + 2] : entry;
    const bool is_fma = opcode == op_extended && code[at + 4] == extended_fma;
    if (is_fma || std::ranges::count(float_arithmetic, opcode) != 0) {
      append(decorations, op_decorate, {code[at + 2], no_contraction});
    }
  }
  Spirv capabilities;
  Spirv modes;
  for (const Control& control : controls) {
    const std::size_t before = modes.size();
    for (const auto& [width, bits] : widths) {
      if (traits.*width.*control.is_offered) {
        append(modes, op_execution_mode, {entry, control.execution_mode, bits});
      }
    }
    if (modes.size() != before) {
      append(capabilities, op_capability, {control.capability});
    }
  }

  // Each goes before the first of its kind, which every shader has.
  Spirv result(code.begin(), code.begin() + header_words);
  for (std::size_t at = header_words; at < code.size(); at = next(at)) {
    for (Spirv* added : {&capabilities, &modes, &decorations}) {
      if (!added->empty() && (added->front() & 0xFFFFU) == (code[at] & 0xFFFFU)) {
        result.insert(result.end(), added->begin(), added->end());
        added->clear();
      }
    }
    result.insert(result.end(), code.data() + at, code.data() + next(at));
  }
  return result;
}

}  // namespace

Spirv compile(const std::string& source, const Traits& traits) {
  static const auto compile_glsl = reinterpret_cast<decltype(&tenon_compile_glsl)>(
      plugin::load_beside("../" TENON_GLSLANG_FILE, "tenon_compile_glsl"));
  Spirv code;
  std::string log;
  if (!compile_glsl(source.c_str(), traits.version >= VK_API_VERSION_1_2, code, log)) {
    throw plugin::Failure(TENON_FAILED, "a kernel does not compile: " + log);
  }
  return with_strict_arithmetic(code, traits);
}

std::string compiler_identity(const Traits& traits) {
  std::string text = fmt::format("strict 2, glslang {}, {} ", TENON_GLSLANG_VERSION,
                                 traits.version >= VK_API_VERSION_1_2 ? "1.2" : "1.1");
  for (const Control& control : controls) {
    for (const auto& [width, bits] : widths) {
      text += traits.*width.*control.is_offered ? '1' : '0';
    }
  }
  return text;
}

}  // namespace tenon::vulkan
