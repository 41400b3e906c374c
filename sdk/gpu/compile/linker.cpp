#include "gpu/compile/linker.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <stdexcept>
#include <vector>

#include "gpu/compile/embedded.hpp"
#include "gpu/element.hpp"

namespace tenon::gpu {
namespace {

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Cuts the first line off `text`.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

/// Follows the conditionals of a text. Those that it cannot decide are left to the compiler.
class Conditions {
 public:
  explicit Conditions(const Words& words) : words_(words) {}

  bool keeps(std::string_view line) {
    if (line.starts_with("#if")) {
      const bool negated = line.starts_with("#if !");
      const auto found = words_.find(line.substr(negated ? 5 : 4));
      const bool decided = found != words_.end();
      open_.push_back({decided, !decided || (found->second == "0") == negated});
      return !decided && is_live();
    }
    if ((line != "#else" && line != "#endif") || open_.empty()) {
      return is_live();
    }
    const bool kept = !open_.back().decided && is_live();
    if (line == "#endif") {
      open_.pop_back();
    } else if (open_.back().decided) {
      open_.back().taken = !open_.back().taken;
    }
    return kept;
  }

 private:
  struct Open {
    bool decided;
    bool taken;
  };

  [[nodiscard]] bool is_live() const { return std::ranges::all_of(open_, &Open::taken); }

  const Words& words_;
  std::vector<Open> open_;
};

/// The length of the identifier or number that `line` starts with; 1 for anything else.
std::size_t token_length(std::string_view line) {
  const bool is_decimal = is_digit(line[0]) && !line.starts_with("0x");
  if (!is_letter(line[0]) && !is_digit(line[0])) {
    return 1;
  }
  std::size_t end = 1;
  for (; end < line.size(); ++end) {
    const char c = line[end];
    const bool in_number = c == '.' || ((c == '-' || c == '+') && line[end - 1] == 'e');
    if (!is_letter(c) && !is_digit(c) && !(is_decimal && in_number)) {
      break;
    }
  }
  return end;
}

/// `other` is given the identifiers that `words` lacks, and the floating literals.
std::string rewrite(std::string_view text, const Words& words,
                    const std::function<std::string(std::string_view)>& other) {
  std::string result;
  Conditions conditions(words);
  while (!text.empty()) {
    std::string_view line = take_line(text);
    line = line.substr(0, line.find("//"));
    if (line.find_first_not_of(' ') == std::string_view::npos || !conditions.keeps(line)) {
      continue;
    }
    while (!line.empty()) {
      const std::string_view token = line.substr(0, token_length(line));
      line.remove_prefix(token.size());
      const bool is_name = is_letter(token[0]) && !result.ends_with('.');
      const auto found = is_name ? words.find(token) : words.end();
      if (found != words.end()) {
        result += found->second;
      } else if (is_name || (is_digit(token[0]) && token.find('.') != std::string_view::npos)) {
        result += other(token);
      } else {
        result += token;
      }
    }
    result += '\n';
  }
  return result;
}

using Library = std::map<std::string_view, std::string_view>;

/// A definition starts in the first column, and ends with that line or with a `}` in that column.
void add_definitions(Library& library, std::string_view text) {
  while (!text.empty()) {
    const std::string_view first = take_line(text);
    if (first.empty() || !is_letter(first[0])) {
      continue;
    }
    std::string_view last = first;
    const bool is_whole = first.ends_with('}') || first.ends_with(';');
    while (!is_whole && !last.starts_with('}') && !text.empty()) {
      last = take_line(text);
    }
    std::string_view name = first.substr(0, first.find_first_of("([{="));
    name = name.substr(0, name.find_last_not_of(' ') + 1);
    name = name.substr(name.rfind(' ') + 1);
    if (!library.emplace(name, std::string_view(first.begin(), last.end())).second) {
      throw std::logic_error("the kernel library defines " + std::string(name) + " twice");
    }
  }
}

const Library& library() {
  static const Library all = [] {
    Library found;
    for (const EmbeddedFile& file : library_files()) {
      add_definitions(found, file.text);
    }
    return found;
  }();
  return all;
}

Words type_words(DType dtype) {
  const bool is_double = part_dtype(dtype) == float64;
  const auto flag = [](bool value) { return value ? "1" : "0"; };
  const std::string own(element(dtype).value);
  return {{"T", own},
          {"Int", own},
          {"Unsigned", itemsize(dtype) == 8 ? "uint64_t" : "uint"},
          {"Real", is_double ? "double" : "float"},
          {"Complex", is_double ? "dvec2" : "vec2"},
          {"WORDS", std::to_string(itemsize(dtype) / 4)},
          {"IS_DOUBLE", flag(is_double)},
          {"IS_COMPLEX", flag(is_complex(dtype))},
          {"IS_INEXACT", flag(is_inexact(dtype))},
          {"IS_SIGNED", flag(is_signed(dtype))},
          {"IS_LONG", flag(dtype == int64 || dtype == uint64)}};
}

std::string family_of(DType dtype) {
  if (!is_inexact(dtype)) {
    return "int_";
  }
  return is_complex(dtype) ? "complex_" : "real_";
}

}  // namespace

std::string_view text_of(std::span<const EmbeddedFile> files, std::string_view name) {
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  if (found == files.end()) {
    throw std::logic_error("there is no kernel file " + std::string(name));
  }
  return found->text;
}

std::string substitute(std::string_view text, const Words& words) {
  return rewrite(text, words, [](std::string_view token) { return std::string(token); });
}

bool has_definitions(const OpInfo& op) {
  return std::ranges::all_of(all_dtypes, [&](DType dtype) {
    return !op.takes(dtype) || library().contains(family_of(dtype).append(op.name));
  });
}

std::string Linker::instantiate(std::string_view text, DType dtype, Words words) {
  dtype = computed(dtype);
  words.merge(type_words(dtype));
  words.insert(globals_.begin(), globals_.end());
  const char* double_suffix = language_ == Language::glsl ? "LF" : "";
  const char* suffix = part_dtype(dtype) == float64 ? double_suffix : "f";
  return rewrite(text, words, [&](std::string_view token) {
    return is_digit(token[0]) ? std::string(token) + suffix : link(token, dtype);
  });
}

std::string Linker::link(std::string_view word, DType dtype) {
  std::string name(word);
  const std::size_t cut = word.rfind('_');
  if (cut != std::string_view::npos && !library().contains(word)) {
    if (const std::optional<DType> named = dtype_named(word.substr(cut + 1))) {
      dtype = computed(*named);
      name.resize(cut);
    }
  }
  if (name.starts_with("op_")) {
    name.replace(0, 3, family_of(dtype));
  }
  const auto found = library().find(name);
  if (found == library().end()) {
    return std::string(word);
  }
  const bool is_generic =
      name.starts_with("int_") || name.starts_with("real_") || name.starts_with("complex_");
  dtype = is_generic ? part_dtype(dtype) : float32;
  if (is_generic) {
    name.append("_").append(tenon::name(dtype));
  }
  if (linked_.insert(name).second) {
    const std::string text = instantiate(found->second, dtype);
    definitions_ += text;
  }
  return name;
}

}  // namespace tenon::gpu
