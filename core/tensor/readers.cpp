// What lets others rely on a storage's value: its version, and its list of deferred readers.
#include "tensor/storage.hpp"

namespace tenon::core {

std::uint64_t Storage::version() {
  static std::atomic<std::uint64_t> last{0};
  if (is_lent()) {
    return 0;
  }
  // Numbered when first read, so that a write has only to clear it.
  std::uint64_t unset = 0;
  if (version_ == 0) {
    version_.compare_exchange_strong(unset, ++last);
  }
  return version_;
}

bool Storage::add_reader(const std::shared_ptr<Storage>& reader) {
  const std::lock_guard lock(mutex_);
  if (readers_.size() == readers_.capacity()) {
    drop_finished_readers();
    readers_.reserve((2 * readers_.size()) + 2);
  }
  readers_.push_back(reader);
  may_have_readers_ = true;
  return !is_lent();
}

std::vector<std::shared_ptr<Storage>> Storage::waiting_readers() {
  std::vector<std::shared_ptr<Storage>> waiting;
  const std::lock_guard lock(mutex_);
  drop_finished_readers();
  for (const auto& weak : readers_) {
    if (auto reader = weak.lock()) {
      waiting.push_back(std::move(reader));
    }
  }
  may_have_readers_ = !waiting.empty();
  return waiting;
}

void Storage::drop_finished_readers() {
  std::erase_if(readers_, [](const std::weak_ptr<Storage>& weak) {
    const auto reader = weak.lock();
    return reader == nullptr || reader->state != State::deferred;
  });
}

}  // namespace tenon::core
