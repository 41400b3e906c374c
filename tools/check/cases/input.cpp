#include "cases/input.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <tenon/creation.hpp>
#include <tenon/views.hpp>

namespace tenon::check {
namespace {

constexpr std::array layout_names{"dense",  "transposed", "reversed",       "offset",
                                  "padded", "stepped",    "repeated_first", "repeated_last"};
static_assert(layout_names.size() == layout_count);

/// The gaps that a layout leaves hold this, so that a stray read changes the result.
Tensor storage(DType dtype, const Shape& shape) {
  const std::vector<std::byte> filler((count_of(shape) * itemsize(dtype)) + 1,
                                      std::byte(dtype == boolean ? 1 : 0x7B));
  return from_memory(filler.data(), count_of(shape), dtype, shape);
}

Tensor lay_out(DType dtype, const Shape& shape, Layout layout) {
  Shape stored = shape;
  switch (layout) {
    case Layout::transposed:
      std::reverse(stored.begin(), stored.end());
      return transpose(storage(dtype, stored));
    case Layout::reversed:
      return flip(storage(dtype, shape));
    case Layout::offset:
      return reshape(storage(dtype, {count_of(shape) + 1})[slice(1, {})], shape);
    case Layout::padded:
      stored[shape.size() - 1] += 3;
      return storage(dtype, stored)[{ellipsis, slice(1, -2)}];
    case Layout::stepped:
      stored[shape.size() - 1] *= 2;
      return storage(dtype, stored)[{ellipsis, slice({}, {}, 2)}];
    default:
      return storage(dtype, shape);
  }
}

/// Copies row-major elements to the axes of `x` from `axis` on, and returns the next element.
template <class T>
const T* write(const Tensor& x, int axis, T* target, const T* source) {
  const std::int64_t length = x.shape()[axis];
  const std::int64_t stride = x.strides()[axis];
  const bool last = axis == x.rank() - 1;
  for (std::int64_t i = 0; i < length; ++i) {
    if (last) {
      target[i * stride] = *source++;
    } else {
      source = write(x, axis + 1, target + (i * stride), source);
    }
  }
  return source;
}

}  // namespace

Layout any_layout(Random& random) {
  return random.one_in(4) ? Layout::dense : static_cast<Layout>(random.below(layout_count));
}

Layout writable_layout(Random& random) {
  return static_cast<Layout>(random.below(static_cast<int>(Layout::repeated_first)));
}

Input::Input(DType dtype, const Shape& shape, Layout layout,
             const std::function<Scalar(std::int64_t)>& value)
    : dtype_(dtype), shape_(shape), layout_(layout), elements_(count_of(shape) * itemsize(dtype)) {
  visit(dtype, [&]<class T>() {
    for (std::size_t i = 0; i < elements_.size() / sizeof(T); ++i) {
      const T element = value(static_cast<std::int64_t>(i)).as<T>();
      std::memcpy(&elements_[i * sizeof(T)], &element, sizeof(T));
    }
  });
}

Input Input::cut(std::size_t axis, std::int64_t first, std::int64_t count) const {
  Input part = *this;
  part.shape_[axis] = count;
  part.elements_.clear();
  const std::int64_t step = std::accumulate(shape_.begin() + axis + 1, shape_.end(),
                                            std::int64_t{itemsize(dtype_)}, std::multiplies());
  for (auto line = elements_.begin(); line != elements_.end(); line += shape_[axis] * step) {
    part.elements_.insert(part.elements_.end(), line + (first * step),
                          line + ((first + count) * step));
  }
  return part;
}

Input Input::made_dense() const {
  Input dense = *this;
  dense.layout_ = Layout::dense;
  return dense;
}

void Input::flush_denormals() {
  visit(part_dtype(dtype_), [&]<class T>() {
    if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, BFloat16>) {
      using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;
      for (T& part :
           std::span(reinterpret_cast<T*>(elements_.data()), elements_.size() / sizeof(T))) {
        part = std::fpclassify(static_cast<Wide>(part)) == FP_SUBNORMAL ? T{} : part;
      }
    }
  });
}

Tensor Input::make() const {
  if (shape_.empty()) {
    return from_memory(elements_.data(), 1, dtype_, shape_);
  }
  Tensor x = lay_out(dtype_, shape_, layout_);
  if (elements_.empty()) {
    return x;
  }
  visit(dtype_, [&]<class T>() {
    const HostAccess loan = x.access();
    write(x, 0, loan.data<T>(), reinterpret_cast<const T*>(elements_.data()));
  });
  if (layout_ == Layout::repeated_first) {
    return broadcast_to(x[slice(0, 1)], shape_);
  }
  return layout_ == Layout::repeated_last ? broadcast_to(x[{ellipsis, slice(0, 1)}], shape_) : x;
}

std::string Input::describe() const {
  return std::string(name(dtype_)) + " " + to_string(shape_) + " " +
         layout_names[static_cast<std::size_t>(shape_.empty() ? Layout::dense : layout_)];
}

std::int64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

Shape edge_shape(Random& random) {
  const auto length = [&] { return random.pick({1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 31, 33}); };
  switch (random.below(8)) {
    case 0:
      return random.pick<Shape>({{}, {}, {0}, {3, 0}, {0, 5, 2}, {1}, {1, 1, 1}});
    case 1:
      return {length()};
    case 2:
      return {random.pick({63, 64, 65, 127, 129, 255, 256, 257, 511, 513, 1021, 1025, 2053})};
    case 3:
      return random.pick<Shape>(
          {{2, 257}, {257, 2}, {131, 3}, {3, 1, 67}, {2, 3, 1, 2, 2, 1, 3, 2}});
    case 4:
    case 5:
      return {length(), length()};
    default:
      return {random.pick({1, 2, 3, 5}), length(), length()};
  }
}

std::vector<Shape> degenerate_shapes() { return {{}, {1}, {0}, {3, 0}}; }

Shape large_shape(Random& random) {
  return random.pick<Shape>({{140'009}, {373, 379}, {46'691, 3}, {2, 70'001}, {37, 61, 63}});
}

}  // namespace tenon::check
