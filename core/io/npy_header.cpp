#include "io/npy_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <tenon/error.hpp>

namespace tenon::core {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's letter and size, such as "f8". Empty for bfloat16, which has none.
std::string type_code(DType dtype) {
  if (dtype == bfloat16) {
    return {};
  }
  const auto letter = [&] {
    if (is_inexact(dtype)) {
      return is_complex(dtype) ? 'c' : 'f';
    }
    if (is_integer(dtype)) {
      return is_signed(dtype) ? 'i' : 'u';
    }
    return 'b';
  };
  return letter() + std::to_string(itemsize(dtype));
}

std::string_view describe_foreign_type(std::string_view code) {
  switch (code.empty() ? ' ' : code.front()) {
    case 'O':
      return "Python objects";
    case 'S':
    case 'U':
      return "strings";
    case 'M':
    case 'm':
      return "dates or durations";
    case 'V':
      return "raw bytes";
    default:
      return "an unsupported type";
  }
}

void read_type(std::string_view descr, NpyHeader& header) {
  std::string_view code = descr;
  if (code.find_first_of("<>|=") == 0) {
    header.swapped = code.front() == (native_order == '<' ? '>' : '<');
    code.remove_prefix(1);
  }
  const auto* found = std::ranges::find(all_dtypes, code, type_code);
  if (code.empty() || found == all_dtypes.end()) {
    throw IoError(fmt::format("expected bools, integers, floats or complex numbers, got {} ('{}')",
                              describe_foreign_type(code), descr));
  }
  header.dtype = *found;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text), rest_(text) {}

  bool accept(std::string_view token) {
    skip_spaces();
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      fail(fmt::format("'{}'", token));
    }
  }

  void expect_end() {
    skip_spaces();
    if (!rest_.empty()) {
      fail("its end");
    }
  }

  std::string_view string() {
    skip_spaces();
    const bool quoted = rest_.find_first_of("'\"") == 0;
    const std::size_t end = quoted ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    const auto printable = [](char c) { return c >= ' ' && c <= '~'; };
    if (end > longest_string || !std::ranges::all_of(rest_.substr(0, end), printable)) {
      fail("a short string");
    }
    const std::string_view content = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return content;
  }

  bool truth() {
    const bool value = accept("True");
    if (!value && !accept("False")) {
      fail("True or False");
    }
    return value;
  }

  Shape shape() {
    Shape lengths;
    expect("(");
    items(")", [&] { lengths.push_back(length()); });
    return lengths;
  }

  /// Reads items up to and including `close`, with commas between them and maybe after the last.
  template <class Read>
  void items(std::string_view close, const Read& read) {
    while (!accept(close)) {
      read();
      if (!accept(",")) {
        expect(close);
        return;
      }
    }
  }

 private:
  static constexpr std::size_t longest_string = 64;

  std::int64_t length() {
    skip_spaces();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{} || value < 0) {
      fail("a length from 0 to 2^63 - 1");
    }
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // As Python 2 wrote long integers.
    return value;
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw IoError(fmt::format("the header is malformed: expected {} at its byte {}", expected,
                              text_.size() - rest_.size()));
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view dictionary) {
  NpyHeader header;
  std::vector<std::string_view> missing{"descr", "fortran_order", "shape"};
  Scanner scanner(dictionary);
  scanner.expect("{");
  scanner.items("}", [&] {
    const std::string_view key = scanner.string();
    if (std::erase(missing, key) == 0) {
      throw IoError(fmt::format("the header has an unknown or repeated key '{}'", key));
    }
    scanner.expect(":");
    if (key == "shape") {
      header.shape = scanner.shape();
    } else if (key == "fortran_order") {
      header.fortran_order = scanner.truth();
    } else if (scanner.accept("[") || scanner.accept("(")) {
      throw IoError("expected plain numbers, got a structured array; save each field by itself");
    } else {
      read_type(scanner.string(), header);
    }
  });
  scanner.expect_end();
  if (!missing.empty()) {
    throw IoError(fmt::format("the header lacks the key '{}'", missing.front()));
  }
  return header;
}

std::string make_npy_header(DType dtype, const Shape& shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t preamble = npy_magic.size() + 4;
  // NumPy leaves room for the first length to grow to this many digits, for programs that append.
  constexpr std::size_t growth_digits = 21;

  if (dtype == bfloat16) {
    throw IoError("NumPy has no bfloat16; use .safetensors, or astype(x, float32), which is exact");
  }
  std::string text =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                  itemsize(dtype) == 1 ? '|' : native_order, type_code(dtype), to_string(shape));
  text.append(shape.empty() ? 0 : growth_digits - std::to_string(shape[0]).size(), ' ');
  text.append(alignment - ((preamble + text.size() + 1) % alignment), ' ');
  text += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xFFU),
                                       static_cast<char>(text.size() >> 8U)};
  return std::string(npy_magic) + version_and_length + text;
}

}  // namespace tenon::core
