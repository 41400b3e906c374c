// What lies behind the public handles.
#pragma once

#include <algorithm>
#include <atomic>
#include <tenon/backend.hpp>
#include <tenon/error.hpp>
#include <tenon/runtime.hpp>
#include <tenon/tensor.hpp>

#include "tensor/edge.hpp"
#include "tensor/view.hpp"

namespace tenon::core {

/// What the user asked for when a tensor was made.
struct Placement {
  Device* device = nullptr;  ///< Null under `auto`.
  bool is_tied = false;      ///< Work on the tensor goes to `device`.
};

struct TensorData final : View {
  TensorData(View&& view, Placement where)
      : View(std::move(view)), elements(numel()), is_contiguous(is_dense()), placement(where) {
    // An axis of length 1 may come with any stride, which a plugin should not have to know.
    if (is_contiguous && std::ranges::count(shape, 1) != 0) {
      strides = dense_strides(shape);
    }
  }

  /// With the layout of a contiguous `model`.
  TensorData(const TensorData& model, std::shared_ptr<Storage>&& bytes, DType type, Placement where)
      : View(std::move(bytes), type, model.shape, model.strides),
        elements(model.elements),
        is_contiguous(true),
        placement(where) {}

  /// With no axes.
  TensorData(std::shared_ptr<Storage>&& bytes, DType type, Placement where)
      : elements(1), is_contiguous(true), placement(where) {
    storage = std::move(bytes);
    dtype = type;
  }

  static void* operator new(std::size_t bytes) {
    return Spares::allocate(Spares::Kind::handle, bytes);
  }
  static void operator delete(void* block) { Spares::release(Spares::Kind::handle, block); }

  // The view never changes, so these two are worked out once.
  const std::int64_t elements;
  const bool is_contiguous;
  Placement placement;
  bool is_writable = true;
  bool is_element_copy = false;  ///< From `x[i]`: writing to it would not reach x.
  std::atomic<int> references{1};

  /// Whether it requires gradients.
  [[nodiscard]] bool is_tracked() const { return static_cast<bool>(root->edge); }

  // core/autograd looks after the rest.

  /// What this is a view of, which is no view itself. A write to either changes both graphs.
  Tensor base;
  /// The base; but this itself if it has none, or is a view that is outside its base's graph.
  TensorData* root = this;
  Edge edge;
  /// The edge of a leaf that no longer requires gradients, which keeps its `grad`.
  Edge frozen_edge;
  /// How often the root's edge has been replaced. A view's edge holds while the two agree.
  std::uint32_t generation = 0;
};

struct Internal {
  static TensorData& data(const Tensor& tensor) {
    if (tensor.data_ == nullptr) {
      throw ValueError(
          "expected a tensor, got one that holds nothing: it was never set, or was "
          "moved from");
    }
    return *tensor.data_;
  }

  static Tensor tensor(View&& view, Placement placement) {
    Tensor result;
    result.data_ = new TensorData(std::move(view), placement);
    return result;
  }

  static Tensor tensor_like(const TensorData& model, std::shared_ptr<Storage>&& storage,
                            DType dtype, Placement placement) {
    Tensor result;
    result.data_ = new TensorData(model, std::move(storage), dtype, placement);
    return result;
  }

  static Tensor scalar(std::shared_ptr<Storage>&& storage, DType dtype, Placement placement) {
    Tensor result;
    result.data_ = new TensorData(std::move(storage), dtype, placement);
    return result;
  }

  /// Another handle to it.
  static Tensor share(const TensorData& tensor) {
    Tensor result;
    result.data_ = const_cast<TensorData*>(&tensor);
    result.data_->references.fetch_add(1, std::memory_order_relaxed);
    return result;
  }

  static Tensor* expiring(const Operand& operand) { return operand.expiring_; }

  /// A copy that keeps the right to empty the tensor, for an operand's last use.
  static Operand pass_on(const Operand& operand) {
    Operand copy = operand;
    copy.expiring_ = operand.expiring_;
    return copy;
  }

  static Host& host(const Runtime& runtime) { return *runtime.host_; }
  static Runtime runtime(std::shared_ptr<Host> host) { return Runtime(std::move(host)); }

  static Device* device(const Backend& backend) { return backend.device_; }
  static Backend backend(Runtime runtime, Device* device) { return {std::move(runtime), device}; }

  static Use use(Runtime runtime, const Scope& scope) { return {std::move(runtime), scope}; }
};

inline const TensorData& data(const Tensor& tensor) { return Internal::data(tensor); }

/// Another view of x's storage, with x's placement and rights. Its gradient flows to x.
Tensor view_of(const Tensor& x, View view);

}  // namespace tenon::core
