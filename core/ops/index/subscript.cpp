#include "ops/index/subscript.hpp"

#include <algorithm>

#include "ops/checks.hpp"
#include "ops/views.hpp"
#include "support/errors.hpp"
#include "tensor/internal.hpp"

namespace tenon::core {
namespace {

using Kind = Index::Kind;

struct Range {
  std::int64_t start;
  std::int64_t length;
};

Range resolve(const Slice& slice, std::int64_t size) {
  if (slice.step == 0) {
    fail<ValueError>("index: expected a slice step that is not 0");
  }
  // Going backwards, -1 is the place before the first element.
  const bool forwards = slice.step > 0;
  const std::int64_t low = forwards ? 0 : -1;
  const std::int64_t high = forwards ? size : size - 1;
  const auto place = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + size : *given, low, high) : otherwise;
  };
  const std::int64_t start = place(slice.start, forwards ? low : high);
  const std::int64_t stop = place(slice.stop, forwards ? high : low);
  if (forwards ? start >= stop : start <= stop) {
    return {0, 0};
  }
  if (slice.step == 1) {
    return {start, stop - start};
  }
  return {start, ((stop - start - (forwards ? 1 : -1)) / slice.step) + 1};
}

/// Builds the view axis by axis.
class Indexer {
 public:
  explicit Indexer(const View& source)
      : source_(source), result_{source.storage, source.dtype, {}, {}, source.offset} {}

  void pick(std::int64_t position) {
    const std::int64_t size = source_.shape[axis_];
    if (position < -size || position >= size) {
      fail<IndexError>("index: {} is out of range for axis {} of {}", position, axis_,
                       source_.shape);
    }
    advance(position < 0 ? position + size : position);
  }

  void keep(const Slice& slice) {
    const Range range = resolve(slice, source_.shape[axis_]);
    // A step that is never taken may be too large to multiply.
    add_axis(range.length, source_.strides[axis_] * (range.length > 1 ? slice.step : 1));
    advance(range.start);
  }

  void keep_whole(std::int64_t axes) {
    for (; axes > 0; --axes, ++axis_) {
      add_axis(source_.shape[axis_], source_.strides[axis_]);
    }
  }

  /// Sets aside the axes that a tensor indexes.
  void reserve(const Tensor& index) {
    if (index.dtype() != boolean) {
      reserve_next();
      keep_whole(1);
    } else if (index.rank() == 0) {
      reserve_next();
      add_axis(1, 0);
    } else {
      reserve_for_mask(index.shape());
    }
  }

  void add_axis(std::int64_t length, std::int64_t stride) {
    result_.shape.push_back(length);
    result_.strides.push_back(stride);
  }

  [[nodiscard]] int first_reserved() const {
    return reserved_.empty() ? 0 : static_cast<int>(reserved_[0]);
  }

  View finish(bool reserved_go_first) {
    keep_whole(source_.rank() - axis_);
    checked_bytes("index", result_.shape, result_.dtype);
    if (!reserved_go_first) {
      return std::move(result_);
    }
    Shape order = reserved_;
    const std::uint32_t moved = axis_set(reserved_);
    for (int axis = 0; axis < result_.rank(); ++axis) {
      if (!contains(moved, axis)) {
        order.push_back(axis);
      }
    }
    return permuted(result_, order);
  }

 private:
  void advance(std::int64_t position) {
    result_.offset += position * source_.strides[axis_++] * itemsize(source_.dtype);
  }

  void reserve_next() { reserved_.push_back(result_.rank()); }

  void reserve_for_mask(const Shape& mask) {
    for (const std::int64_t length : mask) {
      // A length of 0 fits any axis, as in NumPy.
      if (length != 0 && length != source_.shape[axis_]) {
        fail<IndexError>("index: expected a mask of length {} for axis {} of {}, got shape {}",
                         source_.shape[axis_], axis_, source_.shape, mask);
      }
      reserve_next();
      keep_whole(1);
    }
  }

  const View& source_;
  View result_;
  Shape reserved_;
  int axis_ = 0;
};

/// How many of the source's axes an index stands for, with none for an ellipsis.
int axes_named_by(const Index& index) {
  const Tensor* tensor = index.tensor();
  if (tensor == nullptr) {
    return index.kind() == Kind::integer || index.kind() == Kind::slice ? 1 : 0;
  }
  if (tensor->dtype() != boolean && !is_integer(tensor->dtype())) {
    fail<IndexError>("index: expected a tensor of integers or bools, got {}", tensor->dtype());
  }
  return tensor->dtype() == boolean ? tensor->rank() : 1;
}

/// Whether anything else stands between the tensors and integers.
bool are_apart(std::span<const Index> indices) {
  const auto picks = [](const Index& index) {
    return index.kind() == Kind::tensor || index.kind() == Kind::integer;
  };
  const auto run = std::ranges::find_if(indices, picks);
  return std::any_of(std::find_if_not(run, indices.end(), picks), indices.end(), picks);
}

}  // namespace

Subscript subscript_of(const Tensor& x, std::span<const Index> indices) {
  std::int64_t named = 0;
  for (const Index& index : indices) {
    named += axes_named_by(index);
  }
  if (named > x.rank()) {
    fail<IndexError>("index: expected at most {} indices for {}, got {}", x.rank(), x.shape(),
                     named);
  }
  Subscript result;
  if (const Tensor* lone = indices.size() == 1 ? indices[0].tensor() : nullptr;
      lone != nullptr && named != 0 && lone->shape() == x.shape()) {
    result.view = x;
    result.tensors.push_back(lone);
    return result;
  }
  Indexer indexer(data(x));
  for (const Index& index : indices) {
    switch (index.kind()) {
      case Kind::integer:
        indexer.pick(index.position());
        break;
      case Kind::slice:
        indexer.keep(index.range());
        break;
      case Kind::newaxis:
        indexer.add_axis(1, 0);
        break;
      case Kind::tensor:
        if (index.tensor() == nullptr) {
          fail<IndexError>("index: expected a tensor, got only its kind");
        }
        indexer.reserve(*index.tensor());
        result.tensors.push_back(index.tensor());
        break;
      case Kind::ellipsis:
        if (std::exchange(result.has_ellipsis, true)) {
          fail<IndexError>("index: expected at most one ellipsis");
        }
        indexer.keep_whole(x.rank() - named);
        break;
    }
  }
  const bool go_first = !result.tensors.empty() && are_apart(indices);
  result.place = go_first ? 0 : indexer.first_reserved();
  result.view = view_of(x, indexer.finish(go_first));
  return result;
}

}  // namespace tenon::core
