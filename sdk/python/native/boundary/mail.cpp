#include "native/boundary/mail.hpp"

#include <atomic>
#include <cstdio>
#include <memory>

#include "native/boundary/slots.hpp"

namespace tenon::python {
namespace {

/// Without a lock, which a forked child could inherit held. Only the GIL's holder takes from it.
class Mailbox {
 public:
  void post(std::function<void()> task) {
    auto* letter = new Letter{std::move(task), newest_.load()};
    while (!newest_.compare_exchange_weak(letter->next, letter)) {
    }
  }

  /// Oldest first. A task may throw, or come back here.
  void run_all() {
    while (oldest_ != nullptr || take_in()) {
      const std::unique_ptr<Letter> letter(std::exchange(oldest_, oldest_->next));
      letter->task();
    }
  }

 private:
  struct Letter {
    std::function<void()> task;
    Letter* next;
  };

  bool take_in() {
    if (newest_.load(std::memory_order_relaxed) == nullptr) {
      return false;
    }
    for (Letter* letter = newest_.exchange(nullptr); letter != nullptr;) {
      Letter* older = std::exchange(letter->next, oldest_);
      oldest_ = std::exchange(letter, older);
    }
    return true;
  }

  std::atomic<Letter*> newest_ = nullptr;
  Letter* oldest_ = nullptr;
};

Mailbox releases;
Mailbox warnings;

}  // namespace

void release_later(std::function<void()> release) { releases.post(std::move(release)); }

void release_later(PyObject* object) {
  releases.post([object] { Py_DECREF(object); });
}

void release_due() noexcept { releases.run_all(); }

void log_later(LogLevel level, std::string_view message) {
  if (level == LogLevel::info) {
    std::fprintf(stderr, "tenon: %.*s\n", static_cast<int>(message.size()), message.data());
  } else if (level >= LogLevel::warning) {
    warnings.post([text = std::string(message)] {
      from_package("tenon._errors", "warn")(nb::bytes(text.data(), text.size()));
    });
  }
}

void catch_up() {
  releases.run_all();
  warnings.run_all();
}

}  // namespace tenon::python
