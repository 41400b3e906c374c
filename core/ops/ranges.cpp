// Tensors whose elements follow from their positions.
#include <algorithm>
#include <cmath>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/views.hpp>

#include "ops/promotion.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// Holds the distance between any two 64-bit integers.
__extension__ using Wide = __int128;

Wide widen(const Scalar& value) {
  return value.dtype() == uint64 ? Wide{value.as<std::uint64_t>()} : Wide{value.as<std::int64_t>()};
}

Scalar narrow(Wide value) {
  return value < 0 ? Scalar(static_cast<std::int64_t>(value))
                   : Scalar(static_cast<std::uint64_t>(value));
}

template <class Number>
std::int64_t checked_length(Number length) {
  if (length >= static_cast<Number>(std::numeric_limits<std::int64_t>::max())) {
    fail<ShapeError>("arange: the length overflows 64 bits");
  }
  return length > 0 ? static_cast<std::int64_t>(length) : 0;
}

Tensor integer_range(const Request& request, Scalar start, Scalar stop, Scalar step, DType dtype) {
  const Wide first = widen(start);
  const Wide stride = widen(step);
  const std::int64_t length =
      checked_length((widen(stop) - first + stride - (stride > 0 ? 1 : -1)) / stride);
  const Wide last = first + (stride * std::max<std::int64_t>(length - 1, 0));
  const bool is_huge = std::max(first, last) > std::numeric_limits<std::int64_t>::max();
  if (length != 0) {
    const DType exact = is_integer(dtype) ? dtype : (is_huge ? uint64 : int64);
    checked_element("arange", narrow(first), exact);
    checked_element("arange", narrow(last), exact);
  }
  // Wrapping arithmetic gives the right bits for unsigned values too.
  Tensor values = positions(request, {length});
  values = stride == 1 ? values : std::move(values) * step.as<std::int64_t>();
  values = first == 0 ? values : std::move(values) + start.as<std::int64_t>();
  return asarray(is_huge ? astype(values, uint64) : values, dtype);
}

Tensor float_range(const Request& request, double start, double stop, double step, DType dtype) {
  const double length = std::ceil((stop - start) / step);
  if (std::isnan(length)) {
    fail<ValueError>("arange: cannot count from {} to {} by {}", start, stop, step);
  }
  // NumPy's step is the rounded distance between the first two values.
  const double stride = length > 1 ? (start + step) - start : 0;
  const bool only_start = length == 0 && start != stop && (stop > start) == (step > 0);
  const Shape shape{only_start ? 1 : checked_length(length)};
  return asarray((positions(request, shape) * stride) + start, dtype);
}

template <class Number>
Tensor spaced(const Request& request, Number start, Number stop, std::int64_t count,
              bool endpoint) {
  const auto gaps = static_cast<double>(count < 2 ? 1 : count - (endpoint ? 1 : 0));
  const Tensor index = positions(request, {count});
  Tensor values = (index * ((stop - start) / gaps)) + start;
  return endpoint && count > 1 ? where(index == count - 1, stop, std::move(values)) : values;
}

}  // namespace
}  // namespace core

Tensor arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype) {
  const core::Request request = core::make_request("arange", TENON_SLOT_MAP);
  const core::Composite parts(request);
  const DType given = std::max({start.dtype(), stop.dtype(), step.dtype()});
  if (is_complex(given)) {
    core::fail<DTypeError>("arange: expected real numbers, got a complex one");
  }
  if (step.as<double>() == 0) {
    core::fail<ValueError>("arange: expected a step that is not 0");
  }
  return core::computed(
      given == float64 ? core::float_range(request, start.as<double>(), stop.as<double>(),
                                           step.as<double>(), dtype.value_or(float64))
                       : core::integer_range(request, start, stop, step, dtype.value_or(int64)));
}

Tensor arange(Scalar stop, std::optional<DType> dtype) { return arange(0, stop, 1, dtype); }

Tensor linspace(Scalar start, Scalar stop, std::int64_t count, bool endpoint,
                std::optional<DType> dtype) {
  using Complex = std::complex<double>;
  const core::Request request = core::make_request("linspace", TENON_SLOT_MAP);
  const core::Composite parts(request);
  Tensor values =
      is_complex(std::max(start.dtype(), stop.dtype()))
          ? core::spaced(request, start.as<Complex>(), stop.as<Complex>(), count, endpoint)
          : core::spaced(request, start.as<double>(), stop.as<double>(), count, endpoint);
  const bool rounds_down = dtype && is_integer(*dtype);
  return core::computed(asarray(rounds_down ? floor(values) : values, dtype));
}

Tensor eye(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t k, DType dtype) {
  const core::Request request = core::make_request("eye", TENON_SLOT_MAP);
  const core::Composite parts(request);
  Tensor result = zeros({rows, columns.value_or(rows)}, dtype);
  diagonal(result, k).assign(1);
  return result;
}

}  // namespace tenon
