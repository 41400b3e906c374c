// Reverse-mode gradients. Tensor has `requires_grad_`, `backward`, `grad` and `detach`.
#pragma once

#include <tenon/export.h>

#include <cstddef>
#include <functional>
#include <string_view>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

namespace core {
class CustomCall;
}  // namespace core

/// Whether this thread records ops on tensors that require gradients. A new thread does.
TENON_API bool is_grad_enabled() noexcept;
/// For a binding, whose scopes are not C++'s.
TENON_API void set_grad_enabled(bool enabled) noexcept;

/// Turns recording on or off on this thread, until it is destroyed.
class GradMode {
 public:
  explicit GradMode(bool enabled) noexcept : outer_(is_grad_enabled()) {
    set_grad_enabled(enabled);
  }
  ~GradMode() { set_grad_enabled(outer_); }
  GradMode(const GradMode&) = delete;
  GradMode& operator=(const GradMode&) = delete;

 private:
  bool outer_;
};

/// `auto scope = no_grad();` Results then require no gradients, and leaves may be written to.
[[nodiscard]] inline GradMode no_grad() { return GradMode(false); }
[[nodiscard]] inline GradMode enable_grad() { return GradMode(true); }

namespace autograd {

struct GradOptions {
  /// The gradient of each output. It may be left out, or hold nothing, for one real number.
  std::vector<Tensor> grad_outputs = {};
  /// Keeps the saved tensors for another pass.
  bool retain_graph = false;
  /// Records the pass, so that its results can be differentiated. Implies `retain_graph`.
  bool create_graph = false;
  /// For an input that no output depends on, gives a tensor that holds nothing instead of an error.
  bool allow_unused = false;
  Spare spare = {};
};

/// The gradient of the outputs with respect to each input, which need not be a leaf. No tensor's
/// `grad` changes. Throws GradientError.
TENON_API std::vector<Tensor> grad(const std::vector<Tensor>& outputs,
                                   const std::vector<Tensor>& inputs,
                                   const GradOptions& options = {});

/// What the two halves of a custom function share.
class TENON_API Context {
 public:
  /// Whether to compute this input's gradient, and so whether to save what that takes.
  [[nodiscard]] bool needs_grad(std::size_t input) const;

  /// In the forward half: keeps a tensor, which may hold nothing, until the backward half has run.
  /// Save tensors instead of capturing them: only these are checked for changes and freed early.
  /// A second derivative is an error if it leads to one that is neither an input nor an output.
  void save(const Tensor& tensor);
  /// In the backward half: the tensors in the order they were saved. Throws GradientError if this
  /// one has been written to since.
  [[nodiscard]] Tensor saved(std::size_t position) const;
  [[nodiscard]] std::size_t saved_count() const;

 private:
  friend class core::CustomCall;
  explicit Context(core::CustomCall* call) : call_(call) {}

  core::CustomCall* call_;  ///< Null if the call is not recorded.
};

using Forward = std::function<Tensor(Context& context)>;
/// Returns a gradient for each input. One that holds nothing counts as zero. One that the input
/// broadcasts to is summed to the input's shape, and each is converted to its input's dtype.
using Backward = std::function<std::vector<Tensor>(const Context& context, const Tensor& gradient)>;

/// Calls a function with a derivative of your own. `forward` runs at once, without recording, and
/// does not write to the inputs. An input may hold nothing, or be an integer tensor. `backward` is
/// kept only if an input requires gradients, so it captures by value. Its calls go to the backend
/// that this call was sent to.
///
///     Tensor softplus(const Tensor& x) {
///       return autograd::apply(
///           "softplus", {x},
///           [&](autograd::Context& context) {
///             context.save(x);
///             return log1p(exp(x));
///           },
///           [](const autograd::Context& context, const Tensor& gradient) {
///             return std::vector{gradient / (1 + exp(-context.saved(0)))};
///           });
///     }
TENON_API Tensor apply(std::string_view name, const std::vector<Tensor>& inputs,
                       const Forward& forward, Backward backward);

using ForwardOfMany = std::function<std::vector<Tensor>(Context& context)>;
/// Gets a gradient for each output. That of an integer or an unused output holds nothing.
using BackwardOfMany = std::function<std::vector<Tensor>(const Context& context,
                                                         const std::vector<Tensor>& gradients)>;

/// The same for a function with several outputs.
TENON_API std::vector<Tensor> apply_many(std::string_view name, const std::vector<Tensor>& inputs,
                                         const ForwardOfMany& forward, BackwardOfMany backward);

}  // namespace autograd
}  // namespace tenon
