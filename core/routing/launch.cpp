#include "routing/launch.hpp"

#include <algorithm>
#include <optional>

#include "routing/host.hpp"
#include "routing/load.hpp"
#include "routing/repack.hpp"
#include "support/errors.hpp"
#include "tensor/room.hpp"

namespace tenon::core {
namespace {

using Holds = SmallVector<Storage::Hold, 8>;

/// Keeps a call's storages on a device with its own memory. Nothing can take a host's copy away.
Holds hold_operands(const Device& device, const Call& call) {
  Holds holds;
  if (!device.has_own_memory()) {
    return holds;
  }
  SmallVector<Storage*, 8> storages;
  for (const std::span<const View> views : {call.inputs, call.outputs}) {
    for (const View& view : views) {
      storages.push_back(view.storage.get());
    }
  }
  std::ranges::sort(storages);
  for (Storage* storage : storages) {
    holds.push_back(storage->hold());
  }
  return holds;
}

/// Spares a device the emptying, for a call that can never fit.
void check_fits(const Device& device, const Call& call, std::string_view op) {
  if (!device.has_own_memory() || device.memory_limit() == 0) {
    return;
  }
  const auto least_bytes = [](const View& view) {
    return std::min(view.byte_range().bytes(), view.numel() * itemsize(view.dtype));
  };
  const View& output = call.outputs.front();
  std::int64_t largest_input = 0;
  for (const View& input : call.inputs) {
    largest_input =
        std::max(largest_input, input.storage != output.storage ? least_bytes(input) : 0);
  }
  const std::uint64_t needed = largest_input + least_bytes(output);
  if (needed > device.memory_limit()) {
    fail<OutOfMemoryError>(
        "{}: {} is out of memory: the call needs at least {} bytes, and "
        "memory_limit is {}",
        op, device.backend(), needed, device.memory_limit());
  }
}

WriteKind write_kind(const Call& call) {
  const View& output = call.outputs.front();
  Aliasing aliasing;
  for (const View& input : call.inputs) {
    aliasing.add(input, output);
  }
  const bool scatters = call.slot == TENON_SLOT_SCATTER;
  return {.reads_old_value = scatters || aliasing.is_exact,
          .skips_elements = scatters,
          .may_be_retried = output.storage->host().config().on_fallback != FallbackPolicy::error};
}

class Launch {
 public:
  Launch(Device& device, const Call& call, std::string_view op)
      : device_(device),
        call_(call),
        op_(op),
        holds_(hold_operands(device, call)),
        repacker_(device, call) {
    for (const View& given : call.inputs) {
      const View& view = repacker_.input(given);
      abi_.add(repacker_.shown(view, view.storage->for_reading(&device), view.storage->version()));
    }
  }

  std::string make_outputs() {
    for (const View& output : call_.outputs) {
      abi_.add(repacker_.shown(output, output.storage->for_first_write(&device_), 0));
    }
    return run(nullptr);
  }

  std::string write_in_place(Damage& damage) {
    const WriteKind kind = write_kind(call_);
    const View& target = repacker_.output_in_place();
    if (&target == &call_.outputs.front()) {
      return write(target, kind, damage);
    }
    Damage to_stand_in = Damage::none;
    std::string reason = write(target, {kind.skips_elements, kind.skips_elements}, to_stand_in);
    Damage by_copy = Damage::none;
    try {
      if (reason.empty()) {
        repacker_.unpack(target, by_copy);
      }
    } catch (...) {
      damage = std::max(damage, by_copy == Damage::none ? by_copy : kind.damage());
      throw;
    }
    return reason;
  }

  /// Whether what it threw came from Config::check_interrupt.
  [[nodiscard]] bool was_interrupted() const { return is_in_kernel_; }

 private:
  std::string write(const View& target, WriteKind kind, Damage& damage) {
    Write write(target, &device_, kind, damage);
    abi_.add(repacker_.shown(target, write.buffer(), 0));
    std::string reason = run(&write);
    if (reason.empty()) {
      write.finish();
    }
    return reason;
  }

  std::string run(Write* write) {
    const tenon_call call = abi_.finish(call_);
    const auto once = [&]() -> std::string {
      Message message;
      is_in_kernel_ = write == nullptr;
      const tenon_status status = write == nullptr ? device_.run_anew(tenon_call(call), message)
                                                   : device_.run(tenon_call(call), message);
      is_in_kernel_ = false;
      if (status == TENON_DECLINED) {
        return "declined: " + message.text();
      }
      if (status != TENON_OK && write != nullptr) {
        write->fail();
      }
      device_.check(status, op_, message);
      return {};
    };
    // A kernel may need working memory.
    const bool may_repeat =
        device_.has_own_memory() && (write == nullptr || write->is_repeatable());
    return may_repeat ? with_room(device_, call_.outputs.front().storage->bytes(), once) : once();
  }

  Device& device_;
  const Call& call_;
  std::string_view op_;
  Holds holds_;
  Repacker repacker_;
  AbiCall abi_;
  bool is_in_kernel_ = false;
};

bool has_info(const Call& call) {
  return call.outputs.size() > 1 && call.slot != TENON_SLOT_LU && call.slot != TENON_SLOT_QR &&
         call.slot != TENON_SLOT_REPEAT;
}

/// Holds the operands only until the kernel is queued.
std::string enqueue(Device& device, const Call& call, std::string_view op, Damage& damage) {
  Launch launch(device, call, op);
  try {
    return call.in_place ? launch.write_in_place(damage) : launch.make_outputs();
  } catch (...) {
    // So that no other backend is tried.
    damage = launch.was_interrupted() ? Damage::fatal : damage;
    throw;
  }
}

}  // namespace

std::string launch(Device& device, const Call& call, std::string_view op, Damage& damage) {
  check_fits(device, call, op);
  if (std::string reason = enqueue(device, call, op, damage); !reason.empty()) {
    return reason;
  }
  for (const View& output : call.outputs) {
    output.storage->origin.store(&device, std::memory_order_relaxed);
  }
  count_in_history(call);
  // The host is about to wait for these, a decomposition's `info` among them. If it does so now, a
  // failure in the queue comes in time to go down the chain. The operands are idle by then, so a
  // copy of one that the failure has spoilt is dropped.
  if (has_info(call)) {
    call.outputs[1].storage->for_reading(nullptr);
  } else if (call.is_awaited) {
    call.outputs.back().storage->for_reading(nullptr);
  }
  return {};
}

}  // namespace tenon::core
