#include "reference/walk.hpp"

#include <tenon/plugin/view.hpp>

namespace tenon::reference {

void cast(DType from, const void* source, DType to, void* target, std::int64_t count) {
  visit(from, [&]<class From>() {
    visit(to, [&]<class To>() {
      for (std::int64_t i = 0; i < count; ++i) {
        static_cast<To*>(target)[i] = convert<To>(static_cast<const From*>(source)[i]);
      }
    });
  });
}

AxisOrder inner_last(const tenon_view& view, std::uint32_t inner) {
  AxisOrder order;
  order.reserve(view.rank);
  for (const bool wanted : {false, true}) {
    for (int axis = 0; axis < view.rank; ++axis) {
      if (((inner & plugin::only_axis(axis)) != 0) == wanted) {
        order.push_back(axis);
      }
    }
  }
  return order;
}

Walk::Walk(const tenon_view& view, const AxisOrder& order)
    : data_(tenon_view_data(&view)),
      dtype_(plugin::dtype(view)),
      remaining_(tenon_view_numel(&view)) {
  wheels_.reserve(order.size());
  for (const int axis : order) {
    wheels_.insert(wheels_.begin(), {view.shape[axis], view.strides[axis], 0});
  }
}

inline std::int64_t Walk::step() {
  const std::int64_t present = offset_;
  for (Wheel& wheel : wheels_) {
    if (++wheel.index < wheel.size) {
      offset_ += wheel.stride;
      break;
    }
    offset_ -= (wheel.size - 1) * wheel.stride;
    wheel.index = 0;
  }
  return present;
}

void Walk::load(void* target, std::int64_t count) {
  visit(dtype_, [&]<class T>() {
    for (std::int64_t i = 0; i < count; ++i) {
      static_cast<T*>(target)[i] = static_cast<const T*>(data_)[step()];
    }
  });
  remaining_ -= count;
}

void Walk::store(const void* source, std::int64_t count) {
  visit(dtype_, [&]<class T>() {
    for (std::int64_t i = 0; i < count; ++i) {
      static_cast<T*>(data_)[step()] = static_cast<const T*>(source)[i];
    }
  });
  remaining_ -= count;
}

}  // namespace tenon::reference
