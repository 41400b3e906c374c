#include <tenon/tenon.hpp>

#include "routing/route.hpp"
#include "tensor/internal.hpp"

namespace tenon {
namespace {

using core::Internal;

/// The route of a small call.
core::Route route_of(const Backend& backend) {
  core::Host& host = Internal::host(backend.runtime());
  core::Device* device = Internal::device(backend);
  return {{.host = &host, .named = device != nullptr ? device : host.preferences().named}, {}};
}

core::Device& asked_for(const Backend& backend) {
  const core::Route route = route_of(backend);
  return route.named() != nullptr ? *route.named() : route.first_available();
}

}  // namespace

Use Backend::bind() const {
  return Internal::use(runtime_, {&Internal::host(runtime_), device_, true});
}

std::string Backend::backend_name() const { return asked_for(*this).backend(); }

std::string Backend::device() const { return asked_for(*this).name(); }

Capabilities Backend::capabilities() const {
  return route_of(*this).first_available().declared().summary;
}

Tensor Backend::array(const Nested& values, std::optional<DType> dtype) const {
  const Use scope = bind();
  return tenon::array(values, dtype);
}

Tensor Backend::array(const Tensor& x, std::optional<DType> dtype) const {
  const Use scope = bind();
  return dtype.value_or(x.dtype()) == x.dtype() ? tenon::copy(x) : astype(x, *dtype);
}

Tensor Backend::asarray(const Tensor& x, std::optional<DType> dtype) const {
  const Use scope = bind();
  const core::Request request = core::make_request("asarray", TENON_SLOT_COPY, {&x});
  Tensor placed = core::view_of(x, core::data(x));
  Internal::data(placed).placement = request.placement();
  return tenon::asarray(placed, dtype);
}

Tensor Backend::asarray(Memory memory) const {
  const Use scope = bind();
  return tenon::asarray(std::move(memory));
}

Tensor Backend::zeros(const Shape& shape, DType dtype) const {
  const Use scope = bind();
  return tenon::zeros(shape, dtype);
}

Tensor Backend::empty(const Shape& shape, DType dtype) const {
  const Use scope = bind();
  return tenon::empty(shape, dtype);
}

Tensor Backend::empty_like(const Tensor& x) const {
  const Use scope = bind();
  return tenon::empty_like(x);
}

Tensor Backend::copy(const Tensor& x) const { return array(x); }

Tensor Backend::einsum(std::string_view subscripts, const std::vector<Tensor>& operands) const {
  const Use scope = bind();
  return tenon::einsum(subscripts, operands);
}

Tensor Backend::concatenate(const std::vector<Tensor>& tensors, std::int64_t axis) const {
  const Use scope = bind();
  return tenon::concatenate(tensors, axis);
}

Tensor Backend::stack(const std::vector<Tensor>& tensors, std::int64_t axis) const {
  const Use scope = bind();
  return tenon::stack(tensors, axis);
}

Tensor Backend::cholesky(const Tensor& a) const {
  const Use scope = bind();
  return tenon::cholesky(a);
}

Generator Backend::rng(std::optional<std::uint64_t> seed) const { return tenon::rng(seed); }

std::vector<Generator> Backend::spawn_rngs(std::uint64_t seed, std::int64_t count) const {
  return tenon::spawn_rngs(seed, count);
}

Tensor Backend::randn(Generator& generator, const Shape& shape, DType dtype) const {
  const Use scope = bind();
  return tenon::randn(generator, shape, dtype);
}

Tensor Backend::randn(std::span<Generator> generators, const Shape& shape, DType dtype) const {
  const Use scope = bind();
  return tenon::randn(generators, shape, dtype);
}

Tensor Backend::real(const Tensor& x) const { return tenon::real(asarray(x)); }

Tensor Backend::imag(const Tensor& x) const { return tenon::imag(asarray(x)); }

Tensor Backend::abs(const Tensor& x) const {
  const Use scope = bind();
  return tenon::abs(x);
}

Tensor Backend::mean(const Tensor& x, const Axes& axes) const {
  const Use scope = bind();
  return tenon::mean(x, axes);
}

Tensor Backend::fft(const Tensor& x, std::int64_t axis, FftNorm norm) const {
  const Use scope = bind();
  return tenon::fft(x, {.axis = axis, .norm = norm});
}

Tensor Backend::fftfreq(std::int64_t n, double spacing) const {
  const Use scope = bind();
  return tenon::fftfreq(n, spacing);
}

Tensor Backend::to_device(const Tensor& x, std::string_view device) const {
  const Tensor here = asarray(x);
  return device.empty() || device == this->device() ? here : here.to_backend(device);
}

}  // namespace tenon
