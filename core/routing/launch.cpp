#include "routing/launch.hpp"

#include <algorithm>
#include <list>

#include "routing/host.hpp"
#include "routing/negotiate.hpp"
#include "tensor/host_copy.hpp"

namespace tenon::core {
namespace {

bool must_repack(Device& device, tenon_slot slot, const View& view) {
  const Declaration& declared = device.declared();
  if (view.storage->bytes() > declared.max_buffer_bytes) {
    return true;
  }
  if (slot == TENON_SLOT_COPY) {
    return false;
  }
  if (!declared.strided && !view.is_dense()) {
    return true;
  }
  if (declared.alignment == 1) {
    return false;
  }
  const void* base = device.has_own_memory() ? nullptr : view.storage->for_reading(&device);
  return (reinterpret_cast<std::intptr_t>(base) + view.offset) % declared.alignment != 0;
}

/// A copy that only serves another call, and so is never a fallback.
void transfer(Device& device, const View& source, const View& target) {
  const Call copy{TENON_SLOT_COPY, {&source, 1}, {&target, 1}, nullptr, true};
  bool is_spoilt = false;
  const bool fits =
      !must_repack(device, copy.slot, source) && !must_repack(device, copy.slot, target);
  if (!fits || !refusal(device, copy).empty() || !launch(device, copy, "copy", is_spoilt).empty()) {
    copy_on_host(source, target);
  }
}

/// The views that one kernel gets in place of those that it cannot take.
class Repacker {
 public:
  Repacker(Device& device, const Call& call) : device_(device), call_(call) {}

  const View* input(const View* view) {
    if (!must_repack(device_, call_.slot, *view)) {
      return view;
    }
    const View* packed = stand_in(*view);
    transfer(device_, *view, *packed);
    return packed;
  }

  const View* output(const View* view) {
    if (!call_.in_place || !must_repack(device_, call_.slot, *view)) {
      return view;
    }
    const View* packed = call_.slot == TENON_SLOT_SCATTER ? input(view) : stand_in(*view);
    to_unpack_.emplace_back(packed, view);
    return packed;
  }

  /// A dense view may have any stride on an axis of length 1; a plugin should not have to know.
  tenon_view shown(const View& view, void* buffer, std::uint64_t version) {
    tenon_view result = abi_view(view, buffer, version);
    if (!device_.declared().strided && call_.slot != TENON_SLOT_COPY) {
      result.strides = strides_.emplace_back(dense_strides(view.shape)).data();
    }
    return result;
  }

  void finish() {
    for (const auto& [packed, view] : to_unpack_) {
      packed->storage->finish_write(device_);
      transfer(device_, *packed, *view);
      view->storage->origin = &device_;
    }
  }

  [[nodiscard]] bool is_direct(const View& output) const {
    return std::ranges::none_of(to_unpack_,
                                [&](const auto& pair) { return pair.second == &output; });
  }

 private:
  const View* stand_in(const View& view) {
    View& packed = packed_.emplace_back(
        new_view("repack", view.storage->shared_host(), view.shape, view.dtype));
    if (!device_.has_own_memory()) {
      packed.storage->for_first_write(&device_);
    }
    return &packed;
  }

  Device& device_;
  const Call& call_;
  std::list<View> packed_;
  std::list<Shape> strides_;
  std::vector<std::pair<const View*, const View*>> to_unpack_;
};

/// Holds a call's storages, in order of address, where their values could move between devices.
class Turn {
 public:
  Turn(const Device& device, const Call& call) {
    const Host& host = call.outputs.front().storage->host();
    if (!device.has_own_memory() &&
        (!call.in_place || host.preferences().with_own_memory.empty())) {
      return;
    }
    SmallVector<Storage*, 8> storages;
    for (const std::span<const View> views : {call.inputs, call.outputs}) {
      for (const View& view : views) {
        storages.push_back(view.storage.get());
      }
    }
    std::ranges::sort(storages);
    for (Storage* storage : storages) {
      const bool is_written = storage == call.outputs.front().storage.get();
      (is_written || device.has_own_memory() ? kept_ : brief_).push_back(storage->hold());
    }
  }

  /// A kernel on the host runs long, and nothing can take its inputs from under it.
  void release_host_inputs() { brief_.clear(); }

 private:
  SmallVector<std::unique_lock<std::recursive_mutex>, 8> kept_;
  SmallVector<std::unique_lock<std::recursive_mutex>, 8> brief_;
};

bool reads_its_output(const Call& call) {
  const auto is_output = [&](const View& input) {
    return same_elements(input, call.outputs.front());
  };
  return call.slot == TENON_SLOT_SCATTER || std::ranges::any_of(call.inputs, is_output);
}

}  // namespace

std::string launch(Device& device, const Call& call, std::string_view op, bool& is_spoilt) {
  Turn turn(device, call);
  Repacker repacker(device, call);
  AbiCall abi;
  for (const View& given : call.inputs) {
    const View& view = *repacker.input(&given);
    abi.add(repacker.shown(view, view.storage->for_reading(&device), view.storage->version()));
  }
  for (const View& given : call.outputs) {
    const View& view = *repacker.output(&given);
    Storage& storage = *view.storage;
    void* buffer = call.in_place ? storage.for_writing(&device) : storage.for_first_write(&device);
    abi.add(repacker.shown(view, buffer, 0));
  }

  turn.release_host_inputs();

  Message message;
  const tenon_status status = device.run(abi.finish(call), message);
  if (status == TENON_DECLINED) {
    return "declined: " + message.text();
  }
  is_spoilt = call.in_place && reads_its_output(call);
  device.check(status, op, message);

  for (const View& output : call.outputs) {
    if (repacker.is_direct(output)) {
      output.storage->finish_write(device);
    }
  }
  repacker.finish();
  return {};
}

}  // namespace tenon::core
