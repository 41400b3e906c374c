// The BackendBase protocol, method by method.
#pragma once

#include <tenon/export.h>

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tenon/creation.hpp>
#include <tenon/fft.hpp>
#include <tenon/random.hpp>
#include <tenon/runtime.hpp>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// From `Runtime::backend`. Each method is the free function of the same name, run in that runtime.
/// A backend that was asked for by name runs it itself, and its results are tied to it as by
/// `Tensor::to_backend`, so that arithmetic on them stays there.
class TENON_API Backend {
 public:
  /// Under `auto`, these three describe the backend that gets small calls.
  [[nodiscard]] std::string backend_name() const;
  [[nodiscard]] std::string device() const;
  /// If the configured backend is unavailable, those of the one that stands in for it.
  [[nodiscard]] Capabilities capabilities() const;

  /// Always a copy.
  [[nodiscard]] Tensor array(const Nested& values, std::optional<DType> dtype = {}) const;
  [[nodiscard]] Tensor array(const Tensor& x, std::optional<DType> dtype = {}) const;
  template <Element T>
  [[nodiscard]] Tensor array(const std::vector<T>& values, const Shape& shape = {-1}) const {
    const Use scope = bind();
    return from_vec(values, shape);
  }

  /// No copy, unless the dtype differs.
  [[nodiscard]] Tensor asarray(const Tensor& x, std::optional<DType> dtype = {}) const;
  [[nodiscard]] Tensor asarray(Memory memory) const;
  template <class T>
  [[nodiscard]] Tensor asarray(T* data, const Shape& shape) const {
    const Use scope = bind();
    return tenon::asarray(data, shape);
  }

  [[nodiscard]] Tensor zeros(const Shape& shape, DType dtype = float64) const;
  [[nodiscard]] Tensor empty(const Shape& shape, DType dtype = float64) const;
  [[nodiscard]] Tensor empty_like(const Tensor& x) const;
  [[nodiscard]] Tensor copy(const Tensor& x) const;

  [[nodiscard]] Tensor einsum(std::string_view subscripts,
                              const std::vector<Tensor>& operands) const;
  template <std::same_as<Tensor>... More>
  [[nodiscard]] Tensor einsum(std::string_view subscripts, const Tensor& first,
                              const More&... more) const {
    return einsum(subscripts, std::vector<Tensor>{first, more...});
  }
  /// The protocol's default axis is the last, unlike the free function's.
  [[nodiscard]] Tensor concatenate(const std::vector<Tensor>& tensors,
                                   std::int64_t axis = -1) const;
  [[nodiscard]] Tensor stack(const std::vector<Tensor>& tensors, std::int64_t axis = 0) const;
  [[nodiscard]] Tensor cholesky(const Tensor& a) const;

  [[nodiscard]] Generator rng(std::optional<std::uint64_t> seed = {}) const;
  [[nodiscard]] std::vector<Generator> spawn_rngs(std::uint64_t seed, std::int64_t count) const;
  [[nodiscard]] Tensor randn(Generator& generator, const Shape& shape, DType dtype = float64) const;
  [[nodiscard]] Tensor randn(std::span<Generator> generators, const Shape& shape,
                             DType dtype = float64) const;

  [[nodiscard]] Tensor real(const Tensor& x) const;
  [[nodiscard]] Tensor imag(const Tensor& x) const;
  [[nodiscard]] Tensor abs(const Tensor& x) const;
  [[nodiscard]] Tensor mean(const Tensor& x, const Axes& axes = {}) const;

  [[nodiscard]] Tensor fft(const Tensor& x, std::int64_t axis = -1,
                           FftNorm norm = FftNorm::backward) const;
  [[nodiscard]] Tensor fftfreq(std::int64_t n, double spacing = 1) const;

  /// As `Tensor::to_backend`, to a device such as "cpu" or "cuda:1"; by default this backend's own.
  [[nodiscard]] Tensor to_device(const Tensor& x, std::string_view device = {}) const;

  [[nodiscard]] const Runtime& runtime() const { return runtime_; }

 private:
  friend struct core::Internal;
  Backend(Runtime runtime, core::Device* device) : runtime_(std::move(runtime)), device_(device) {}
  Use bind() const;

  Runtime runtime_;
  core::Device* device_;  ///< Null: as configured.
};

}  // namespace tenon
