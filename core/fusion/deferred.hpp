// Values that are yet to be computed, and the rules that keep them equal to eager ones.
//
// A deferred program reads only computed storages, and is listed as a reader on each. Whoever is
// about to change a storage computes its readers first. Whoever runs or extends a deferred program
// holds its storage's `value_mutex`, which makes such a writer wait; nobody waits for a value while
// holding one, and several are taken in order of address.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "fusion/program.hpp"
#include "routing/route.hpp"

namespace tenon::core {

struct Deferred {
  Program program;
  Shape shape;
  Shape strides;  ///< Dense, or a transpose of that.
  DType dtype;
  Route route;
  Device* device;  ///< Where it is expected to run.

  /// Deferred values that it contains, and that somebody may still want on their own.
  std::vector<std::weak_ptr<Deferred>> parts;
  std::atomic<int> uses{0};  ///< Programs that it has been copied into.
  std::atomic<int> runs{0};  ///< Those of them that have run.
};

/// Null unless the storage's value is deferred.
std::shared_ptr<Deferred> work_of(Storage& storage);

void note_run(std::span<const std::weak_ptr<Deferred>> parts);

/// Computes the value if it is deferred. Throws, now and ever after, if that fails. `is_awaited`
/// says that the host will read it next, in which case even a late failure goes down the chain.
void evaluate(const std::shared_ptr<Storage>& storage, bool is_awaited = false);

/// Computes the value and everything that waits to read it, except `spared`.
void prepare_to_write(const std::shared_ptr<Storage>& storage,
                      std::span<const Storage* const> spared = {});

/// Lends the host's copy to the caller until the result is destroyed.
std::shared_ptr<void> lend(const std::shared_ptr<Storage>& storage);
/// The same for the copy on `device`, as Storage::lend describes it. The result points to that
/// buffer, on which work may still be queued.
std::shared_ptr<void> lend(const std::shared_ptr<Storage>& storage, Device& device);

}  // namespace tenon::core
