// The tensor: a shared handle to a strided view of some storage.
#pragma once

#include <tenon/export.h>

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <new>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tenon/dtype.hpp>
#include <tenon/index.hpp>
#include <tenon/scalar.hpp>
#include <tenon/shape.hpp>
#include <utility>
#include <vector>

namespace tenon {

class HostAccess;
class Operand;
class Runtime;

namespace core {
struct TensorData;
struct Internal;
}  // namespace core

/// Copying a Tensor shares it, `=` rebinds it, and `assign` writes to it. Any threads may read one
/// tensor; a write that races with a read is the caller's fault. A tensor keeps its runtime alive.
class TENON_API Tensor {
 public:
  /// Holds nothing, like a tensor that was moved from. Using it throws ValueError.
  Tensor() = default;
  Tensor(const Tensor& other) noexcept;
  Tensor(Tensor&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}
  Tensor& operator=(Tensor other) & noexcept {
    std::swap(data_, other.data_);
    return *this;
  }
  ~Tensor() {
    if (data_ != nullptr) {
      release();
    }
  }

  [[nodiscard]] bool defined() const noexcept { return data_ != nullptr; }
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] const Shape& shape() const;
  /// In elements.
  [[nodiscard]] const Shape& strides() const;
  [[nodiscard]] int rank() const;
  [[nodiscard]] std::int64_t numel() const;
  /// The length of an axis, negative from the end.
  [[nodiscard]] std::int64_t size(std::int64_t axis) const;
  /// Whether the elements lie side by side in row-major order.
  [[nodiscard]] bool is_contiguous() const;
  /// False for a broadcast, and for the caller's constant memory.
  [[nodiscard]] bool is_writable() const;

  /// The device that was asked for, such as "cpu" or "cuda:0". A fallback does not change it.
  [[nodiscard]] std::string device() const;
  /// The backend that computed the value, which this therefore waits for. For data that was only
  /// copied in, the backend that it was made for.
  [[nodiscard]] std::string backend_type() const;
  [[nodiscard]] Runtime runtime() const;

  /// The same values, tied to a backend ("cuda") or a device ("cuda:1"): work on the result and on
  /// what follows from it goes there. It shares this tensor's storage. "auto" unties it.
  /// Throws ConfigError for an unknown name, and PluginError if that backend is unavailable.
  [[nodiscard]] Tensor to_backend(std::string_view name) const;

  /// Computes the value if it is still deferred, and waits for its device.
  void synchronize() const;

  /// The elements in row-major order, converted to T as by `astype`.
  template <Element T>
  [[nodiscard]] std::vector<T> to_vec() const {
    using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
    std::vector<Stored> values;
    try {
      values.resize(static_cast<std::size_t>(numel()));
    } catch (const std::bad_alloc&) {
      refuse_vector();
    } catch (const std::length_error&) {
      refuse_vector();
    }
    copy_to(values.data(), dtype_of<T>);
    if constexpr (std::is_same_v<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

  /// The only element, converted likewise. Throws ShapeError if there are more or fewer.
  template <Element T>
  [[nodiscard]] T item() const {
    T value{};
    copy_item_to(&value, dtype_of<T>);
    return value;
  }

  /// Writes numel() elements of `dtype`, in row-major order, to the caller's memory.
  void copy_to(void* target, DType dtype) const;

  /// The tensor's own memory on the host, without a copy, to read or write.
  [[nodiscard]] HostAccess access() const;

  /// NumPy's indexing: `x[2]`, `x[{slice(1, 5), ellipsis, 0}]`, `x[x > 0]`, `x[{rows, columns}]`.
  /// The result is a view, except that a tensor among the indices gives a copy, and an integer for
  /// every axis a 0-d copy. Throws IndexError.
  Tensor operator[](const Index& index) const { return at({&index, 1}); }
  Tensor operator[](std::initializer_list<Index> indices) const { return at(indices); }
  [[nodiscard]] Tensor at(std::span<const Index> indices) const;

  /// Writes `value`, broadcast and converted, into this tensor and so into all that it views. The
  /// two may overlap. Throws ValueError if this is read-only, or is `x[i]` for a single element:
  /// write `x.set({i}, value)` for that.
  void assign(Operand value) const&;
  void assign(Operand value) const&&;
  /// Python's `x[indices] = value`.
  void set(std::initializer_list<Index> indices, Operand value) const;
  void set(std::span<const Index> indices, Operand value) const;

  // Gradients. autograd.hpp has the rest. These throw GradientError.

  [[nodiscard]] bool requires_grad() const;
  /// Makes this a leaf whose `grad` is filled in by `backward`, or stops that. Only a float or
  /// complex tensor can be one. Returns this tensor.
  Tensor requires_grad_(bool wanted = true) const;  // NOLINT(readability-identifier-naming)
  /// False for the result of a recorded op.
  [[nodiscard]] bool is_leaf() const;
  /// The same elements, in the same storage, outside any graph.
  [[nodiscard]] Tensor detach() const;
  /// Adds this tensor's gradient to the `grad` of every leaf that it came from. `gradient` may be
  /// left out if this is one real number. Saved tensors are freed, unless `retain_graph`.
  void backward() const { backward(Tensor()); }
  void backward(const Tensor& gradient, bool retain_graph = false) const;
  /// A leaf's gradient so far. Holds nothing until a `backward` has reached it.
  [[nodiscard]] Tensor grad() const;
  /// `{}` clears it.
  void set_grad(const Tensor& gradient) const;

  // Shorthand for the free functions of the same names.
  [[nodiscard]] Tensor astype(DType dtype) const;
  [[nodiscard]] Tensor copy() const;
  [[nodiscard]] Tensor reshape(const Shape& shape) const;
  [[nodiscard]] Tensor transpose(const Axes& axes = {}) const;

  // Operators are found only through a Tensor argument, so they never capture plain numbers.
#define TENON_BINARY_OPERATOR(symbol) friend TENON_API Tensor operator symbol(Operand x, Operand y);
#define TENON_ARITHMETIC_OPERATOR(symbol)                             \
  TENON_BINARY_OPERATOR(symbol)                                       \
  friend TENON_API Tensor& operator symbol##=(Tensor & x, Operand y); \
  friend TENON_API void operator symbol##=(Tensor&& x, Operand y);

  // `%` takes the divisor's sign, as in Python. `x += y` writes in place, and throws DTypeError if
  // that would lower the result's kind (complex to float, float to integer).
  TENON_ARITHMETIC_OPERATOR(+)
  TENON_ARITHMETIC_OPERATOR(-)
  TENON_ARITHMETIC_OPERATOR(*)
  TENON_ARITHMETIC_OPERATOR(/)
  TENON_ARITHMETIC_OPERATOR(%)
  TENON_ARITHMETIC_OPERATOR(&)
  TENON_ARITHMETIC_OPERATOR(|)
  TENON_ARITHMETIC_OPERATOR(^)
  TENON_ARITHMETIC_OPERATOR(<<)
  TENON_ARITHMETIC_OPERATOR(>>)
  TENON_BINARY_OPERATOR(==)
  TENON_BINARY_OPERATOR(!=)
  TENON_BINARY_OPERATOR(<)
  TENON_BINARY_OPERATOR(<=)
  TENON_BINARY_OPERATOR(>)
  TENON_BINARY_OPERATOR(>=)
#undef TENON_ARITHMETIC_OPERATOR
#undef TENON_BINARY_OPERATOR
  friend TENON_API Tensor operator+(Operand x);
  friend TENON_API Tensor operator-(Operand x);
  friend TENON_API Tensor operator~(Operand x);
  friend TENON_API Tensor operator!(Operand x);

 private:
  friend struct core::Internal;
  void release() noexcept;
  [[noreturn]] void refuse_vector() const;
  void copy_item_to(void* target, DType dtype) const;

  core::TensorData* data_ = nullptr;
};

/// A tensor or a plain number, as an argument. It only borrows the tensor, so never store one. A
/// tensor that is passed as an rvalue may be left empty, which frees its memory early. A copy of an
/// Operand never does that, so a function can pass its own parameter on as often as it likes.
class Operand {
 public:
  Operand(const Tensor& tensor) : tensor_(&tensor) {}
  Operand(Tensor&& tensor) : tensor_(&tensor), expiring_(&tensor) {}
  Operand(Scalar scalar) : scalar_(scalar) {}
  template <Element T>
  Operand(T value) : scalar_(value) {}
  Operand(const Operand& other) : tensor_(other.tensor_), scalar_(other.scalar_) {}
  Operand(Operand&&) noexcept = default;
  Operand& operator=(Operand&&) noexcept = default;
  Operand& operator=(const Operand& other) { return *this = Operand(other); }
  ~Operand() = default;

  /// Null for a plain number.
  [[nodiscard]] const Tensor* tensor() const { return tensor_; }
  [[nodiscard]] const Scalar& scalar() const { return scalar_; }

 private:
  friend struct core::Internal;
  const Tensor* tensor_ = nullptr;
  Tensor* expiring_ = nullptr;
  Scalar scalar_ = 0;
};

/// Lends a tensor's host memory to the caller for as long as this or a copy of it lives. Meanwhile
/// work on that storage is not deferred, so each call sees the memory as it is then.
class TENON_API HostAccess {
 public:
  /// The first element; the others are at the tensor's strides. Throws DTypeError unless T is the
  /// tensor's type, and ValueError if the tensor is read-only and T is not const.
  template <class T>
  [[nodiscard]] T* data() const& {
    return static_cast<T*>(checked(dtype_of<std::remove_const_t<T>>, !std::is_const_v<T>));
  }
  /// The same without a type.
  [[nodiscard]] const void* bytes() const& { return checked(tensor_.dtype(), false); }

  // In `x.access().data<T>()` the loan would end before the pointer was used.
  template <class T>
  T* data() const&& = delete;
  const void* bytes() const&& = delete;

 private:
  friend class Tensor;
  HostAccess(Tensor tensor, std::shared_ptr<void> loan)
      : tensor_(std::move(tensor)), loan_(std::move(loan)) {}
  [[nodiscard]] void* checked(DType dtype, bool writing) const;

  Tensor tensor_;
  std::shared_ptr<void> loan_;
};

/// As NumPy's `str` prints it, with long tensors cut short.
TENON_API std::string to_string(const Tensor& tensor);
TENON_API std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

}  // namespace tenon
