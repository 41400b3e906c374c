#include "plugins/interruption.hpp"

#include <chrono>
#include <utility>

namespace tenon::core {
namespace {

/// A check may have to wait, as for Python's lock.
constexpr std::chrono::milliseconds between_checks{200};

thread_local constinit Interruption* innermost = nullptr;
thread_local constinit std::chrono::steady_clock::time_point next_check;

}  // namespace

Interruption::Interruption(const std::function<void()>& check)
    : check_(check), outer_(std::exchange(innermost, this)) {}

Interruption::~Interruption() { innermost = outer_; }

bool Interruption::has_come() noexcept {
  Interruption* const current = innermost;
  if (current == nullptr) {
    return false;
  }
  if (const auto now = std::chrono::steady_clock::now(); now >= next_check && !current->thrown_) {
    next_check = now + between_checks;
    try {
      current->check_();
    } catch (...) {
      current->thrown_ = std::current_exception();
    }
  }
  return current->thrown_ != nullptr;
}

void Interruption::rethrow_if_any() const {
  if (thrown_) {
    std::rethrow_exception(thrown_);
  }
}

}  // namespace tenon::core
