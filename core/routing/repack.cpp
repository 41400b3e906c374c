#include "routing/repack.hpp"

#include "routing/launch.hpp"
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
void transfer(Device& device, const View& source, const View& target, Damage& damage) {
  const Call copy{TENON_SLOT_COPY, {&source, 1}, {&target, 1}, nullptr, true};
  const bool fits =
      !must_repack(device, copy.slot, source) && !must_repack(device, copy.slot, target);
  if (!fits || !refusal(device, copy).empty() || !launch(device, copy, "copy", damage).empty()) {
    copy_on_host(source, target, damage);
  }
}

}  // namespace

const View& Repacker::input(const View& view) {
  // A storage that is written has to move whole in any case.
  const bool is_written = view.storage == call_.outputs.front().storage;
  std::optional<View> part = is_written ? std::nullopt : excerpt(view, &device_);
  const View& source = part ? keep(std::move(*part)) : view;
  return must_repack(device_, call_.slot, source) ? packed(source) : source;
}

const View& Repacker::output_in_place() {
  const View& view = call_.outputs.front();
  if (!must_repack(device_, call_.slot, view)) {
    return view;
  }
  return call_.slot == TENON_SLOT_SCATTER ? packed(view) : blank_like(view);
}

tenon_view Repacker::shown(const View& view, void* buffer, std::uint64_t version) {
  tenon_view result = abi_view(view, buffer, version);
  if (!device_.declared().strided && call_.slot != TENON_SLOT_COPY) {
    result.strides = strides_.emplace_back(dense_strides(view.shape)).data();
  }
  return result;
}

void Repacker::unpack(const View& stand_in, Damage& damage) {
  transfer(device_, stand_in, call_.outputs.front(), damage);
}

const View& Repacker::keep(View view) {
  Storage::Hold hold = view.storage->hold();
  stand_ins_.push_back({std::move(view), std::move(hold)});
  return stand_ins_.back().view;
}

const View& Repacker::blank_like(const View& view) {
  const View& blank = keep(new_view("repack", view.storage->shared_host(), view.shape, view.dtype));
  if (!device_.has_own_memory()) {
    blank.storage->for_first_write(&device_);
  }
  return blank;
}

const View& Repacker::packed(const View& view) {
  const View& copy = blank_like(view);
  Damage harmless = Damage::none;
  transfer(device_, view, copy, harmless);
  return copy;
}

}  // namespace tenon::core
