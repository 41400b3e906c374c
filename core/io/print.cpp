// Tensors as text, laid out as by NumPy's `str`.
#include <algorithm>
#include <cstring>
#include <ostream>
#include <tenon/tensor.hpp>

#include "io/float_text.hpp"

namespace tenon {
namespace {

constexpr std::size_t line_width = 75;
constexpr std::int64_t most_shown_whole = 1000;
constexpr std::int64_t edge_items = 3;
/// Stands for the positions that are left out.
constexpr std::int64_t gap = -1;

/// The positions that are shown along each axis.
using Shown = std::vector<std::vector<std::int64_t>>;

Shown choose_positions(const Tensor& tensor) {
  Shown shown;
  for (const std::int64_t length : tensor.shape()) {
    const bool cut = tensor.numel() > most_shown_whole && length > 2 * edge_items;
    std::vector<std::int64_t>& positions = shown.emplace_back();
    for (std::int64_t position = 0; position < length; ++position) {
      if (cut && position == edge_items) {
        positions.push_back(gap);
        position = length - edge_items;
      }
      positions.push_back(position);
    }
  }
  return shown;
}

/// Where each shown element lies, in bytes from the first, in row-major order.
std::vector<std::int64_t> byte_offsets(const Tensor& tensor, const Shown& shown) {
  std::vector<std::int64_t> offsets{0};
  for (std::size_t axis = 0; axis < shown.size(); ++axis) {
    std::vector<std::int64_t> inner;
    for (const std::int64_t offset : offsets) {
      for (const std::int64_t position : shown[axis]) {
        if (position != gap) {
          inner.push_back(offset + (position * tensor.strides()[axis] * itemsize(tensor.dtype())));
        }
      }
    }
    offsets = std::move(inner);
  }
  return offsets;
}

Scalar element_at(const char* address, DType dtype) {
  if (dtype == boolean) {
    return *address != 0;  // The caller's own memory may hold any byte.
  }
  return visit(dtype, [&]<class T>() {
    T value;
    std::memcpy(&value, address, sizeof value);
    return Scalar(value);
  });
}

std::string exact_text(const Scalar& value) {
  if (value.dtype() == boolean) {
    return value.as<bool>() ? "True" : "False";
  }
  return value.dtype() == int64 ? std::to_string(value.as<std::int64_t>())
                                : std::to_string(value.as<std::uint64_t>());
}

/// The shown elements, all of one width.
std::vector<std::string> element_texts(const Tensor& tensor, const Shown& shown) {
  const DType dtype = tensor.dtype();
  const HostAccess access = tensor.access();
  const auto* first = static_cast<const char*>(access.bytes());
  std::vector<std::complex<double>> inexact;
  std::vector<std::string> texts;
  std::size_t width = dtype == boolean && !shown.empty() ? std::strlen("False") : 0;
  for (const std::int64_t offset : byte_offsets(tensor, shown)) {
    const Scalar value = element_at(first + offset, dtype);
    if (is_inexact(dtype)) {
      inexact.push_back(value.as<std::complex<double>>());
    } else {
      width = std::max(width, texts.emplace_back(exact_text(value)).size());
    }
  }
  if (is_inexact(dtype)) {
    return shown.empty() ? std::vector{core::scalar_text(inexact.front(), dtype)}
                         : core::aligned_texts(inexact, dtype);
  }
  for (std::string& text : texts) {
    text.insert(0, width - text.size(), ' ');
  }
  return texts;
}

/// Puts the elements' texts between brackets, in lines.
class Layout {
 public:
  Layout(const Shown& shown, const std::vector<std::string>& texts)
      : shown_(shown), next_(texts.begin()) {}

  std::string block(std::size_t axis) {
    if (axis == shown_.size()) {
      return *next_++;
    }
    return '[' + (axis + 1 == shown_.size() ? row(axis) : rows(axis)) + ']';
  }

 private:
  std::string item(std::size_t axis, std::int64_t position) {
    return position == gap ? "..." : block(axis + 1);
  }

  std::string rows(std::size_t axis) {
    const std::string separator =
        std::string(shown_.size() - axis - 1, '\n') + std::string(axis + 1, ' ');
    std::string text;
    for (const std::int64_t position : shown_[axis]) {
      text += position == 0 ? "" : separator;
      text += item(axis, position);
    }
    return text;
  }

  std::string row(std::size_t axis) {
    // Every line leaves room for one opening and one closing bracket for each axis.
    const std::size_t indent = axis + 1;
    const std::size_t room = line_width - (2 * indent);
    std::string text;
    std::size_t line_start = 0;
    for (const std::int64_t position : shown_[axis]) {
      const std::string word = item(axis, position);
      if (position != 0 && text.size() - line_start + 1 + word.size() > room) {
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n' + std::string(indent, ' ');
        line_start = text.size();
      } else if (position != 0) {
        text += ' ';
      }
      text += word;
    }
    return text;
  }

  const Shown& shown_;
  std::vector<std::string>::const_iterator next_;
};

}  // namespace

std::string to_string(const Tensor& tensor) {
  if (tensor.numel() == 0) {
    return "[]";
  }
  const Shown shown = choose_positions(tensor);
  const std::vector<std::string> texts = element_texts(tensor, shown);
  return Layout(shown, texts).block(0);
}

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  return out << to_string(tensor);
}

}  // namespace tenon
