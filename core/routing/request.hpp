// Which runtime a call belongs to, and which backend the user has named for it.
#pragma once

#include <tenon/plugin.h>

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tenon/runtime.hpp>

#include "routing/host.hpp"
#include "tensor/internal.hpp"

namespace tenon::core {

/// In their order of precedence.
enum class Rule { backend_object, to_backend, use, operations, configured, automatic };

/// A function's name, and that of the one that the user called, if it is only a part of that.
struct Label {
  std::string_view op;
  std::string_view within;

  [[nodiscard]] std::string_view called() const { return within.empty() ? op : within; }
  /// "add", or "sum in mean".
  [[nodiscard]] std::string text() const;
};

/// Fixed at the call, however late the work runs.
struct Request {
  Host* host = nullptr;
  Device* named = nullptr;
  Rule rule = Rule::automatic;
  Label label;
  HostReference keeps_host;  ///< Set when no operand does that.
  bool has_tracked_operand = false;
  /// A kernel has run on such operands, and nothing has recorded it.
  mutable bool lacks_derivative = false;

  /// The name for error messages.
  [[nodiscard]] std::string_view op() const { return label.called(); }
  [[nodiscard]] Placement placement() const { return {named, rule <= Rule::to_backend}; }
  [[nodiscard]] HostReference host_reference() const;
  /// The backend on host memory that gets the smallest calls, if it is open and takes any step, and
  /// nobody watches the calls. The host may move a few bytes in its name. Otherwise null.
  [[nodiscard]] Device* plain_device() const;
  /// A dense view of a new storage, which has no memory yet.
  [[nodiscard]] View new_view(const Shape& shape, DType dtype) const;
  [[nodiscard]] Tensor result(View view) const {
    Tensor tensor = Internal::tensor(std::move(view), placement());
    if (lacks_derivative) {
      deny_gradient(tensor, op());
    }
    return tensor;
  }
};

/// Null operands are passed over. Throws ValueError if the others belong to different runtimes.
Request make_request(std::string_view op, tenon_slot slot, std::span<const Tensor* const> operands);

Request make_request(std::string_view op, tenon_slot slot, const std::vector<Tensor>& operands);

inline Request make_request(std::string_view op, tenon_slot slot,
                            std::initializer_list<const Tensor*> operands = {}) {
  return make_request(op, slot, std::span(operands.begin(), operands.end()));
}

/// While this lives, the thread's calls are parts of `request`: they have its runtime and backend.
class Composite {
 public:
  explicit Composite(const Request& request);
  ~Composite();
  Composite(const Composite&) = delete;
  Composite& operator=(const Composite&) = delete;

 private:
  const Request* outer_;
};

/// This thread's `use`.
Scope& current_scope();

/// The runtime of a call without tensors: the scope's, or else the default one.
std::shared_ptr<Host> current_host();
std::shared_ptr<Host> default_host();
void set_default_host(std::shared_ptr<Host> host);

}  // namespace tenon::core
