// The collectives that combine elements: all_reduce, and the moments of a sharded tensor.
#include <algorithm>
#include <array>
#include <numeric>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/mpi.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "mpi/machine.hpp"
#include "mpi/staging.hpp"
#include "mpi/transport.hpp"
#include "support/errors.hpp"

namespace tenon::mpi {
namespace {

/// Combines the tensors that `prepare` gives on each rank.
Tensor reduced(const char* name, Channel& channel, Op op,
               const std::function<Tensor(Terms&)>& prepare) {
  Staged staged;
  channel.agree(name, [&](Terms& terms) {
    const Tensor own = prepare(terms);
    warn_if_unshared(channel, own);
    staged = Staged::copy_of(own);
  });
  reduce_elements(channel, staged.data(), staged.tensor().numel(), staged.tensor().dtype(), op);
  return staged.release();
}

/// In ascending order.
Shape axes_within(const char* op, const Axes& axes, std::size_t rank) {
  Shape list = axes.list().value_or(Shape::filled(rank, 0));
  if (!axes.list()) {
    std::iota(list.begin(), list.end(), 0);
  }
  for (std::int64_t& axis : list) {
    axis = axis_within(op, axis, rank);
  }
  std::ranges::sort(list);
  if (std::ranges::adjacent_find(list) != list.end()) {
    core::fail<AxisError>("{}: an axis is given twice in {}", op, *axes.list());
  }
  return list;
}

/// The first pass over a sharded tensor, in the working dtype.
struct Centre {
  Centre(const char* op, Channel& channel, const Tensor& x, const Axes& given, bool keepdims,
         double correction) {
    total = reduced(op, channel, Op::sum, [&](Terms& terms) {
      values = values_of(op, x);
      axes = axes_within(op, given, x.rank());
      terms.push_back({"axes", to_string(axes)});
      add_form(terms, x.dtype(), x.shape(), axes);
      terms.push_back({"keepdims", keepdims ? "true" : "false"});
      terms.push_back({"correction", fmt::format("{}", correction)});
      return sum(values, axes, true, widened(dtype_of_mean(x.dtype())));
    });
    for (const std::int64_t axis : axes) {
      count *= static_cast<double>(x.size(axis));
    }
    reduce_elements(channel, &count, 1, float64, Op::sum);
  }

  [[nodiscard]] Tensor mean() const { return total / count; }

  Tensor values;
  Shape axes;
  double count = 1;  ///< The elements of all ranks behind each result.
  Tensor total;      ///< With length 1 on `axes`.
};

/// Two passes, since a mean of squares less a squared mean would cancel.
Tensor variance(const char* op, Channel& channel, const Tensor& x, const Axes& axes, bool keepdims,
                double correction) {
  const Centre centre(op, channel, x, axes, keepdims, correction);
  const Tensor squares = reduced(op, channel, Op::sum, [&](Terms&) {
    const Tensor deviation = asarray(centre.values, centre.total.dtype()) - centre.mean();
    return sum(is_complex(x.dtype()) ? square(real(deviation)) + square(imag(deviation))
                                     : square(deviation),
               centre.axes, keepdims);
  });
  return squares / std::max(centre.count - correction, 0.0);
}

}  // namespace

Tensor Communicator::all_reduce(const Tensor& x, Op op) const {
  constexpr const char* name = "all_reduce";
  const bool is_mean = op == Op::mean;
  DType dtype = float64;
  const Tensor total = reduced(name, *channel_, is_mean ? Op::sum : op, [&](Terms& terms) {
    constexpr std::array names{"sum", "prod", "min", "max", "mean"};
    const Tensor values = values_of(name, x);
    terms.push_back({"op", names.at(static_cast<std::size_t>(op))});
    add_form(terms, x.dtype(), x.shape());
    dtype = is_mean ? dtype_of_mean(x.dtype()) : x.dtype();
    return asarray(values, widened(dtype));
  });
  return without_derivative(name, x, asarray(is_mean ? total / size() : total, dtype));
}

Tensor Communicator::mean(const Tensor& x, const Axes& axes, bool keepdims) const {
  const Centre centre("mean", *channel_, x, axes, keepdims, 0);
  const Tensor result = asarray(centre.mean(), dtype_of_mean(x.dtype()));
  return without_derivative("mean", x, keepdims ? result : squeeze(result, centre.axes));
}

Tensor Communicator::var(const Tensor& x, const Axes& axes, bool keepdims,
                         double correction) const {
  const Tensor wide = variance("var", *channel_, x, axes, keepdims, correction);
  return without_derivative("var", x, asarray(wide, part_dtype(dtype_of_mean(x.dtype()))));
}

Tensor Communicator::std(const Tensor& x, const Axes& axes, bool keepdims,
                         double correction) const {
  const Tensor wide = sqrt(variance("std", *channel_, x, axes, keepdims, correction));
  return without_derivative("std", x, asarray(wide, part_dtype(dtype_of_mean(x.dtype()))));
}

}  // namespace tenon::mpi
