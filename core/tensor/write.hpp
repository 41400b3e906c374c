// One write to a storage that has a value, and what is left of that value if the write fails.
#pragma once

#include "tensor/view.hpp"

namespace tenon::core {

/// In order of severity.
enum class Damage {
  none,        ///< The old value is whole.
  repairable,  ///< The view holds garbage, and the same write, done again, gives the right value.
  fatal,       ///< The write has destroyed what it reads.
};

struct WriteKind {
  bool reads_old_value = false;
  bool skips_elements = false;  ///< As a scatter does.
  bool may_be_retried = false;  ///< If so, the old value is kept where that is cheap.

  [[nodiscard]] Damage damage() const {
    return reads_old_value ? Damage::fatal : Damage::repairable;
  }
};

/// Other copies stay current until `finish`, so that a failure can go back to them. Make it after
/// the inputs are fetched, and hold no further storage while it lives.
class Write {
 public:
  /// A failure raises `damage`, and never lowers it.
  Write(const View& view, Device* device, WriteKind kind, Damage& damage);
  ~Write() {
    if (hold_ == nullptr) {
      storage_.writers_.fetch_sub(1, std::memory_order_release);
    }
  }
  Write(const Write&) = delete;
  Write& operator=(const Write&) = delete;

  /// Where the kernel writes: an address or a handle, laid out as the storage is.
  [[nodiscard]] void* buffer() const { return buffer_; }
  /// Whether a kernel that has failed may simply be called again.
  [[nodiscard]] bool is_repeatable() const {
    return !kind_.reads_old_value || spare_.get() != nullptr;
  }

  /// The kernel has written. Throws if the new value cannot be copied to lent memory.
  void finish();
  /// The kernel has failed, perhaps half way.
  void fail();

 private:
  [[nodiscard]] bool fills_its_range() const;
  [[nodiscard]] bool fills_storage() const;
  [[nodiscard]] bool has_other_copy() const;
  void prepare_on_host(Device* device);
  void prepare_on_device();
  void copy_home();

  const View& view_;
  Storage& storage_;
  Device* place_;  ///< Null for the host.
  WriteKind kind_;
  Damage& damage_;
  Storage::Hold hold_;  ///< Null where the host's copy is the only one: threads may share that.
  Buffer spare_;        ///< Takes the place of the device's copy once it is written.
  void* buffer_ = nullptr;
  bool was_current_ = true;
};

/// Calls `body`, which may try one write in several places. If it throws and leaves damage, the
/// storage is marked, so that nobody reads the garbage.
template <class Body>
auto spoiling_on_failure(Storage& storage, const Damage& damage, const Body& body) {
  try {
    return body();
  } catch (const std::exception& error) {
    if (damage != Damage::none) {
      storage.spoil(error.what());
    }
    throw;
  }
}

}  // namespace tenon::core
