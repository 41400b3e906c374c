#include "gpu/compile/source.hpp"

#include <fmt/core.h>

#include "gpu/compile/embedded.hpp"
#include "gpu/device.hpp"

namespace tenon::gpu {
namespace {

/// Names a launch's words, in the order in which it packs them.
class WordReader {
 public:
  explicit WordReader(bool is_wide) : is_wide_(is_wide) {}

  std::string word() { return fmt::format("word{}", next_++); }

  std::string index() {
    const std::string low = word();
    return is_wide_ ? fmt::format("index_of(uvec2({}, {}))", low, word()) : low;
  }

  std::string scalar(DType dtype) {
    if (element(dtype).is_narrow()) {
      return fmt::format("decode_{}({})", name(dtype), word());
    }
    std::array<std::string, 4> words{"0", "0", "0", "0"};
    std::generate_n(words.begin(), itemsize(dtype) / 4, [&] { return word(); });
    return fmt::format("op_from_words_{}(uvec4({}, {}, {}, {}))", name(dtype), words[0], words[1],
                       words[2], words[3]);
  }

 private:
  bool is_wide_;
  int next_ = 0;
};

/// `Place NAME(Place, Index)`. Axes beyond the launch's rank cost one branch that all threads take.
std::string write_axes(const Argument& axes, WordReader& reader) {
  const auto advance = [&](std::string_view steps) {
    std::string text;
    for (int operand = 0; operand < axes.operand_count; ++operand) {
      text += fmt::format("place.at[{}] += {} * {};\n", operand, steps, reader.index());
    }
    return text;
  };
  const std::string rank = reader.index();
  std::string text = fmt::format("Place {}(Place place, Index position) {{\n", axes.name.text());
  for (int axis = 1; axis < axes.axis_count; ++axis) {
    const std::array divisor{reader.index(), reader.index(), reader.index()};
    text += fmt::format(
        "if ({} > {}) {{\nIndex rest = quotient_of(position, {}, {}, {});\n"
        "position -= rest * {};\n{}position = rest;\n",
        rank, axis, divisor[0], divisor[1], divisor[2], divisor[0], advance("position"));
  }
  text += std::string(axes.axis_count - 1, '}') + '\n';
  return text + advance("position") + "return place;\n}\n";
}

std::string write_access(const Operand& operand, const std::string& origin) {
  const std::string name = operand.name.text();
  const Element& element = *operand.element;
  const auto coder = [&](std::string_view direction) {
    return element.is_narrow() ? fmt::format("{}_{}", direction, element.name) : "";
  };
  Words words{{"Value", std::string(element.value)},
              {"origin", origin},
              {"decode", coder("decode")},
              {"encode", coder("encode")},
              {"READS", operand.reads ? "1" : "0"},
              {"WRITES", operand.writes ? "1" : "0"},
              {"HAS_LANES", operand.lanes > 1 ? "1" : "0"}};
  for (const std::string stem : {"load", "store", "read", "write", "Lanes", "load_lanes",
                                 "store_lanes", "read_lanes", "write_lanes"}) {
    words[stem] = fmt::format("{}_{}", stem, name);
  }
  return substitute(text_of(kernel_files(), "access.glsl"), words);
}

Words globals_of(const Launch& launch, Language language) {
  const Limits& limits = launch.device().limits();
  return {{"Index", launch.is_wide() ? "uint64_t" : "uint"},
          {"IS_WIDE", launch.is_wide() ? "1" : "0"},
          {"IS_CUDA", language == Language::cuda ? "1" : "0"},
          {"GROUP_SIZE", std::to_string(limits.group_size)},
          {"SUBGROUP_SIZE", std::to_string(launch.subgroup_size())}};
}

}  // namespace

Source write_source(const Launch& launch, Language language) {
  Source source{globals_of(launch, language)};
  Linker linker(language, source.globals);
  WordReader reader(launch.is_wide());
  Words words;
  std::string generated;
  std::string shared;
  int places = 1;
  auto operand = launch.operands().begin();
  for (const Argument& argument : launch.arguments()) {
    const std::string name = argument.name.text();
    switch (argument.kind) {
      case Argument::Kind::constant:
        words[name] = std::to_string(argument.number);
        break;
      case Argument::Kind::alias:
        words[name] = argument.element->value;
        break;
      case Argument::Kind::shared:
        shared +=
            fmt::format("SHARED {} {}[{}];\n", argument.element->value, name, argument.number);
        break;
      case Argument::Kind::word:
        words[name] = reader.word();
        break;
      case Argument::Kind::index:
        words[name] = linker.instantiate(reader.index(), uint32);
        break;
      case Argument::Kind::scalar:
        words[name] =
            linker.instantiate(reader.scalar(*dtype_named(argument.element->name)), uint32);
        break;
      case Argument::Kind::axes:
        generated += write_axes(argument, reader);
        places = std::max(places, argument.operand_count);
        break;
      case Argument::Kind::operand:
        generated += write_access(*operand++, reader.index());
        break;
    }
  }
  words.emplace("PLACES", std::to_string(places));
  std::string text = std::string(text_of(kernel_files(), "preamble.glsl")) + generated;
  text += launch.generated_text();
  for (const char* file : launch.files()) {
    text += text_of(kernel_files(), file);
  }
  source.body = linker.instantiate(text, launch.dtype(), words);
  source.library = linker.definitions() + shared;
  return source;
}

}  // namespace tenon::gpu
