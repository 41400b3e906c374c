#include "routing/request.hpp"

#include "support/errors.hpp"
#include "support/small_vector.hpp"

namespace tenon::core {
namespace {

struct ThreadState {
  Scope scope;
  const Request* enclosing = nullptr;
};

thread_local constinit ThreadState thread_state;

struct DefaultHost {
  std::mutex mutex;
  std::shared_ptr<Host> host;
};

/// Never destroyed: threads and static tensors may still be at work when the program exits.
DefaultHost& the_default() {
  static auto* const instance = new DefaultHost;
  return *instance;
}

/// Notes the operands' runtime, and returns the device that they are tied to.
Device* inspect(std::span<const Tensor* const> operands, Request& request) {
  Device* tied = nullptr;
  for (const Tensor* operand : operands) {
    if (operand == nullptr) {
      continue;
    }
    const TensorData& tensor = data(*operand);
    if (request.host != nullptr && request.host != &tensor.storage->host()) {
      fail<ValueError>("{}: expected tensors of one runtime, got two different ones", request.op());
    }
    request.host = &tensor.storage->host();
    request.has_tracked_operand |= tensor.is_tracked();
    // Between two ties, a device with its own memory wins: its data is the dearer to move.
    Device* device = tensor.placement.is_tied ? tensor.placement.device : nullptr;
    if (device != nullptr &&
        (tied == nullptr || (device->has_own_memory() && !tied->has_own_memory()))) {
      tied = device;
    }
  }
  return tied;
}

void choose(Request& request, Device* device, Rule rule) {
  if (device != nullptr && rule < request.rule) {
    request.named = device;
    request.rule = rule;
  }
}

void apply_configuration(Request& request, tenon_slot slot) {
  const Preferences& preferences = request.host->preferences();
  if (!preferences.operations.empty()) {
    for (const std::string_view key : {request.label.op, kernel_slots[slot].name}) {
      if (const auto found = preferences.operations.find(key);
          found != preferences.operations.end()) {
        return choose(request, found->second, Rule::operations);
      }
    }
  }
  choose(request, preferences.named, Rule::configured);
}

}  // namespace

std::string Label::text() const {
  return within.empty() || within == op ? std::string(op) : fmt::format("{} in {}", op, within);
}

HostReference Request::host_reference() const {
  std::shared_ptr<Host> spare = Spares::reference_to(host);
  return spare != nullptr ? std::move(spare) : host->shared_from_this();
}

Device* Request::plain_device() const {
  const Preferences& preferences = host->preferences();
  Device* device = named;
  if (device == nullptr && preferences.on_host.size() > 1 && preferences.maps_stay_below > 1) {
    device = preferences.on_host.front();
  }
  const bool is_plain = device != nullptr && device->is_open() && !device->has_own_memory() &&
                        device->declared().takes_any_step && !host->reporter().is_observed();
  return is_plain ? device : nullptr;
}

View Request::new_view(const Shape& shape, DType dtype) const {
  return core::new_view(op(), host_reference(), shape, dtype);
}

Request make_request(std::string_view op, tenon_slot slot,
                     std::span<const Tensor* const> operands) {
  const ThreadState& state = thread_state;
  const Scope& scope = state.scope;
  Request request;
  request.label.op = op;
  if (state.enclosing != nullptr) {
    request.host = state.enclosing->host;
    request.label.within = state.enclosing->op();
    choose(request, state.enclosing->named, state.enclosing->rule);
  } else if (scope.binding) {
    request.host = scope.host;
  }
  choose(request, inspect(operands, request), Rule::to_backend);
  if (request.host == nullptr) {
    request.keeps_host = current_host();
    request.host = request.keeps_host.get().get();
  }
  if (scope.host == request.host) {
    choose(request, scope.device, scope.binding ? Rule::backend_object : Rule::use);
  }
  apply_configuration(request, slot);
  return request;
}

Request make_request(std::string_view op, tenon_slot slot, const std::vector<Tensor>& operands) {
  SmallVector<const Tensor*, 8> pointers;
  for (const Tensor& operand : operands) {
    pointers.push_back(&operand);
  }
  return make_request(op, slot, std::span(pointers.data(), pointers.size()));
}

Composite::Composite(const Request& request)
    : outer_(std::exchange(thread_state.enclosing, &request)) {}

Composite::~Composite() { thread_state.enclosing = outer_; }

Scope& current_scope() { return thread_state.scope; }

std::shared_ptr<Host> current_host() {
  Host* scoped = thread_state.scope.host;
  if (std::shared_ptr<Host> spare =
          Spares::reference_to(scoped != nullptr ? scoped : Spares::lasting_host())) {
    return spare;
  }
  return scoped != nullptr ? scoped->shared_from_this() : default_host();
}

std::shared_ptr<Host> default_host() {
  DefaultHost& state = the_default();
  const std::lock_guard lock(state.mutex);
  if (state.host == nullptr) {
    state.host = std::make_shared<Host>(Config::load());
    Spares::set_lasting_host(state.host.get());
  }
  return state.host;
}

void set_default_host(std::shared_ptr<Host> host) {
  DefaultHost& state = the_default();
  const std::lock_guard lock(state.mutex);
  state.host.swap(host);
  Spares::set_lasting_host(state.host.get());
}

}  // namespace tenon::core
