#include "fusion/deferred.hpp"

#include <algorithm>

#include "fusion/map_job.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// Records a failure in the storage instead of throwing it.
void compute(const std::shared_ptr<Storage>& storage, bool is_awaited = false) {
  const std::lock_guard lock(storage->value_mutex);
  if (storage->state != Storage::State::deferred) {
    return;
  }
  const std::shared_ptr<Deferred> work = std::move(storage->deferred);
  try {
    const View output{storage, work->dtype, work->shape, work->strides};
    const Sink sink{.output = output, .shape = work->shape, .is_awaited = is_awaited};
    dispatch(work->route, MapJob(work->program, sink).job());
    note_run(work->parts);
    storage->state = Storage::State::ready;
  } catch (...) {
    storage->discard();
    storage->failure = std::current_exception();
    storage->state = Storage::State::failed;
  }
}

std::shared_ptr<void> lend_on(const std::shared_ptr<Storage>& storage, Device* device) {
  evaluate(storage, device == nullptr || !device->has_own_memory());
  std::shared_ptr<void> loan(storage->lend(device),
                             [storage, device](void* /*lent*/) { storage->end_loan(device); });
  prepare_to_write(storage);
  return loan;
}

}  // namespace

std::shared_ptr<Deferred> work_of(Storage& storage) {
  if (storage.state != Storage::State::deferred) {
    return nullptr;
  }
  const std::lock_guard lock(storage.value_mutex);
  return storage.deferred;
}

void note_run(std::span<const std::weak_ptr<Deferred>> parts) {
  for (const auto& weak : parts) {
    if (const auto part = weak.lock()) {
      ++part->runs;
    }
  }
}

void evaluate(const std::shared_ptr<Storage>& storage, bool is_awaited) {
  if (storage->state == Storage::State::ready) {
    return;
  }
  compute(storage, is_awaited);
  if (storage->state == Storage::State::failed) {
    std::rethrow_exception(storage->failure);
  }
}

void prepare_to_write(const std::shared_ptr<Storage>& storage,
                      std::span<const Storage* const> spared) {
  evaluate(storage);
  // Another thread may extend a reader into a new one while this computes the others.
  for (bool found = true; found && storage->may_have_readers();) {
    found = false;
    for (const auto& reader : storage->waiting_readers()) {
      if (std::ranges::find(spared, reader.get()) == spared.end()) {
        compute(reader);
        found = true;
      }
    }
  }
}

std::shared_ptr<void> lend(const std::shared_ptr<Storage>& storage) {
  return lend_on(storage, nullptr);
}

std::shared_ptr<void> lend(const std::shared_ptr<Storage>& storage, Device& device) {
  if (!device.available()) {
    fail<PluginError>("{} is unavailable: {}", device.backend(), device.problem());
  }
  return lend_on(storage, &device);
}

}  // namespace tenon::core
