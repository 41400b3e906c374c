#include "contract/inspector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <tenon/plugin/guard.hpp>
#include <utility>

#include "contract/shape_rule.hpp"
#include "plugins/loader.hpp"

namespace tenon::check {
namespace {

/// Whether a kernel that has declined can have had no reason that `supports` was not shown: an
/// offset, a scalar or the data.
bool was_foreseeable(const Device& device, const tenon_call& call) {
  const auto is_offset = [](const tenon_view* view) { return view->byte_offset != 0; };
  // A constant matrix is singular, which is a reason too. A plugin's own op may be of this kind.
  constexpr std::array factorings{
      TENON_SLOT_CHOLESKY, TENON_SLOT_SOLVE, TENON_SLOT_INV, TENON_SLOT_DET, TENON_SLOT_LU,
      TENON_SLOT_QR,       TENON_SLOT_EIGH,  TENON_SLOT_EIG, TENON_SLOT_SVD, TENON_SLOT_NAMED};
  return std::ranges::none_of(std::span(call.inputs, call.input_count), is_offset) &&
         std::ranges::none_of(std::span(call.outputs, call.output_count), is_offset) &&
         (call.slot != TENON_SLOT_MAP || call.params.map->scalar_count == 0) &&
         std::ranges::count(factorings, call.slot) == 0 && declines_constant(device, call, 0) &&
         declines_constant(device, call, 1);
}

}  // namespace

Inspector& Inspector::instance() {
  static Inspector only;
  return only;
}

const tenon_plugin* Inspector::wrap(const tenon_plugin& table) {
  device_.table = table;
  wrapped_ = table;
  if (table.open != nullptr) {
    wrapped_.open = [](const tenon_open_args* args, void** handle, tenon_error* error) {
      Device& device = instance().device_;
      const tenon_status status = device.table.open(args, handle, error);
      device.args = args;
      device.handle = *handle;
      return status;
    };
  }
  if (table.supports != nullptr) {
    wrapped_.supports = [](void* /*device*/, const tenon_call* call, tenon_error* error) {
      return instance().supports(*call, error);
    };
  }
  for (const SlotInfo& slot : kernel_slots) {
    if (table.*slot.kernel != nullptr) {
      wrapped_.*slot.kernel = [](void* /*device*/, const tenon_call* call, tenon_error* error) {
        tenon_status status = TENON_FAILED;
        plugin::guard(error, [&] { status = instance().run(*call, error); });
        return status;
      };
    }
  }
  wrap_named_ops();
  return &wrapped_;
}

void Inspector::wrap_named_ops() {
  for (const tenon_named_op* op : core::named_ops(device_.table)) {
    wrapped_ops_.push_back(
        {sizeof *op, op->name, op->input_count,
         [](const tenon_call* call, tenon_result_type* result, tenon_error* error) {
           return instance().shape_rule(*call, *result, error);
         }});
  }
  for (const tenon_named_op& op : wrapped_ops_) {
    wrapped_op_list_.push_back(&op);
  }
  wrapped_op_list_.push_back(nullptr);
  wrapped_.named_ops = wrapped_op_list_.data();
}

tenon_status Inspector::shape_rule(const tenon_call& call, tenon_result_type& result,
                                   tenon_error* error) {
  const Ruling ruling = ask_shape_rule(device_.table, call, result, error);
  if (!ruling.breach.empty()) {
    note_breach("its shape rule " + ruling.breach);
  }
  const std::lock_guard lock(mutex_);
  seen_.shape_refused = seen_.shape_refused || !ruling.accepted;
  return ruling.accepted ? TENON_OK : TENON_FAILED;
}

void Inspector::note_breach(const std::string& breach) {
  const std::lock_guard lock(mutex_);
  if (seen_.breach.empty()) {
    seen_.breach = breach;
  }
}

Observations Inspector::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(seen_, {});
}

tenon_status Inspector::supports(const tenon_call& call, tenon_error* error) {
  const tenon_status first = device_.table.supports(device_.handle, &call, error);
  const tenon_status second = device_.table.supports(device_.handle, &call, error);
  if (first != second) {
    note_breach("supports gave two answers to one question");
  } else if (first != TENON_OK && first != TENON_DECLINED) {
    note_breach(fmt::format("supports gave status {}, and not TENON_OK or TENON_DECLINED", first));
  } else if (first == TENON_DECLINED && error->message[0] == '\0') {
    note_breach("supports declined without a reason");
  }
  return first;
}

tenon_status Inspector::run(const tenon_call& call, tenon_error* error) {
  if (mode_.hidden == call.slot) {
    return tenon_fail(error, TENON_DECLINED, "hidden by the check");
  }
  if (mode_.together) {
    meet_another_thread();
  }
  const SlotInfo& slot = kernel_slots[call.slot];
  FencedResult result{};
  try {
    result = mode_.fenced
                 ? run_fenced(device_, call, mode_.pattern, error)
                 : FencedResult{(device_.table.*slot.kernel)(device_.handle, &call, error)};
  } catch (const std::exception& thrown) {
    note_breach(fmt::format("the {} kernel: {}", slot.name, thrown.what()));
    throw;
  }
  if (!result.breach.empty()) {
    note_breach(fmt::format("the {} kernel {}", slot.name, result.breach));
  }
  note_status(call, result.status, *error);
  return result.status;
}

void Inspector::meet_another_thread() {
  const unsigned ticket = ++arrivals_;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (ticket % 2 == 1 && arrivals_ == ticket && std::chrono::steady_clock::now() < deadline) {
  }
}

void Inspector::note_status(const tenon_call& call, tenon_status status, const tenon_error& error) {
  const std::string_view slot = kernel_slots[call.slot].name;
  if (status == TENON_OK) {
    const std::lock_guard lock(mutex_);
    seen_.kernels.set(call.slot);
  } else if (status != TENON_DECLINED) {
    note_breach(
        fmt::format("the {} kernel failed with status {}: {:.507}", slot, status, error.message));
    const std::lock_guard lock(mutex_);
    seen_.device_lost = seen_.device_lost || status == TENON_DEVICE_LOST;
  } else if (error.message[0] == '\0') {
    note_breach(fmt::format("the {} kernel declined without a reason", slot));
  } else if (device_.declared.negotiated[call.slot] && was_foreseeable(device_, call)) {
    note_breach(fmt::format("supports took a call that the {} kernel then declined: {:.507}", slot,
                            error.message));
  }
}

}  // namespace tenon::check
