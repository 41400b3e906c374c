// Reductions and scans.
#include <tenon/plugin/view.hpp>

#include "reference/formulas.hpp"
#include "reference/slots.hpp"
#include "reference/walk.hpp"

namespace tenon::reference {
namespace {

template <class T>
class Product {
 public:
  explicit Product(T first) : product_(first) {}
  void add(T factor) { product_ = formula::multiply(product_, factor); }
  [[nodiscard]] T value() const { return product_; }

 private:
  T product_;
};

/// The first NaN, or else the first of the greatest or of the least.
template <class T, bool greatest>
class Extreme {
 public:
  explicit Extreme(T first) : best_(first) {}

  void add(T x) {
    ++last_;
    const bool beats = greatest ? formula::less(best_, x) : formula::less(x, best_);
    if (beats || (formula::isnan(x) && !formula::isnan(best_))) {
      best_ = x;
      position_ = last_;
    }
  }

  [[nodiscard]] T value() const { return best_; }
  [[nodiscard]] Signed position() const { return position_; }

 private:
  T best_;
  Signed position_ = 0;
  Signed last_ = 0;
};

/// Folds each group of elements into an Accumulator, and writes what `finish` makes of that.
template <class T, class Accumulator, class Finish>
void fold(const tenon_call& call, Finish finish) {
  const tenon_view& input = *call.inputs[0];
  const std::uint32_t axes = call.params.reduce->axes;
  const std::int64_t length = plugin::extent(input, axes);
  Reader<T> x(input, axes);
  Writer<std::invoke_result_t<Finish, Accumulator>> y(*call.outputs[0]);
  for (std::int64_t groups = plugin::extent(input, ~axes); groups > 0; --groups) {
    Accumulator accumulator(x.next());
    for (std::int64_t i = 1; i < length; ++i) {
      accumulator.add(x.next());
    }
    y.put(finish(accumulator));
  }
}

template <class T, class Accumulator>
void accumulate(const tenon_call& call) {
  const tenon_view& input = *call.inputs[0];
  const int axis = call.params.axis->axis;
  const std::uint32_t inner = plugin::only_axis(axis);
  Reader<T> x(input, inner);
  Writer<T> y(*call.outputs[0], inner);
  for (std::int64_t lines = plugin::extent(input, ~inner); lines > 0; --lines) {
    Accumulator accumulator(x.next());
    y.put(accumulator.value());
    for (std::int64_t i = 1; i < input.shape[axis]; ++i) {
      accumulator.add(x.next());
      y.put(accumulator.value());
    }
  }
}

}  // namespace

void reduce(const tenon_call& call) {
  const auto value = [](const auto& accumulator) { return accumulator.value(); };
  const auto position = [](const auto& extreme) { return extreme.position(); };
  visit_wide(plugin::dtype(*call.inputs[0]), [&]<class T>() {
    switch (call.params.reduce->reduction) {
      case TENON_REDUCE_SUM:  // NumPy's sums start from +0, so none of them is -0.
        return fold<T, Sum<T>>(call, [](const Sum<T>& sum) { return T{0} + sum.value(); });
      case TENON_REDUCE_PROD:
        return fold<T, Product<T>>(call, value);
      case TENON_REDUCE_MIN:
        return fold<T, Extreme<T, false>>(call, value);
      case TENON_REDUCE_MAX:
        return fold<T, Extreme<T, true>>(call, value);
      case TENON_REDUCE_ARGMIN:
        return fold<T, Extreme<T, false>>(call, position);
      default:
        return fold<T, Extreme<T, true>>(call, position);
    }
  });
}

void scan(const tenon_call& call) {
  visit_wide(plugin::dtype(*call.inputs[0]), [&]<class T>() {
    if (call.params.axis->reduction == TENON_REDUCE_SUM) {
      accumulate<T, Sum<T>>(call);
    } else {
      accumulate<T, Product<T>>(call);
    }
  });
}

}  // namespace tenon::reference
