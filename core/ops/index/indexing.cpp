// NumPy's basic indexing.
#include <algorithm>
#include <tenon/creation.hpp>

#include "ops/assign.hpp"
#include "support/errors.hpp"
#include "tensor/internal.hpp"

namespace tenon {
namespace core {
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
  return {start, ((stop - start - (forwards ? 1 : -1)) / slice.step) + 1};
}

/// Builds the result axis by axis.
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
    for (std::int64_t kept = 0; kept < axes; ++kept) {
      keep({});
    }
  }

  void add_axis(std::int64_t length, std::int64_t stride) {
    result_.shape.push_back(length);
    result_.strides.push_back(stride);
  }

  View finish() {
    keep_whole(source_.rank() - axis_);
    checked_bytes("index", result_.shape, result_.dtype);
    return std::move(result_);
  }

 private:
  void advance(std::int64_t position) {
    result_.offset += position * source_.strides[axis_++] * itemsize(source_.dtype);
  }

  const View& source_;
  View result_;
  int axis_ = 0;
};

std::int64_t count_of(std::span<const Index> indices, Kind kind) {
  return std::ranges::count(indices, kind, &Index::kind);
}

Tensor indexed(const Tensor& x, std::span<const Index> indices) {
  const std::int64_t named = count_of(indices, Kind::integer) + count_of(indices, Kind::slice);
  if (named > x.rank()) {
    fail<IndexError>("index: expected at most {} indices for {}, got {}", x.rank(), x.shape(),
                     named);
  }
  if (count_of(indices, Kind::ellipsis) > 1) {
    fail<IndexError>("index: expected at most one ellipsis");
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
        fail<IndexError>("index: expected integers and slices, got a tensor; see take");
      case Kind::ellipsis:
        indexer.keep_whole(x.rank() - named);
        break;
    }
  }
  return view_of(x, indexer.finish());
}

}  // namespace
}  // namespace core

Index::Index(Tensor tensor)
    : kind_(Kind::tensor), tensor_(std::make_shared<const Tensor>(std::move(tensor))) {}

Tensor Tensor::at(std::span<const Index> indices) const {
  Tensor view = core::indexed(*this, indices);
  if (view.rank() != 0 || core::count_of(indices, Index::Kind::ellipsis) != 0) {
    return view;
  }
  Tensor element = tenon::copy(view);
  element.data_->is_element_copy = true;
  return element;
}

void Tensor::set(std::span<const Index> indices, Operand value) const {
  core::assign("assign", core::indexed(*this, indices), value);
}

void Tensor::set(std::initializer_list<Index> indices, Operand value) const {
  set(std::span(indices.begin(), indices.end()), std::move(value));
}

}  // namespace tenon
