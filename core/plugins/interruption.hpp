// Carries what Config::check_interrupt throws round a plugin, through which nothing may unwind.
#pragma once

#include <exception>
#include <functional>

namespace tenon::core {

/// While this lives, the thread's kernel may be interrupted.
class Interruption {
 public:
  explicit Interruption(const std::function<void()>& check);
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// tenon_open_args::is_interrupted.
  static bool has_come() noexcept;
  void rethrow_if_any() const;

 private:
  const std::function<void()>& check_;
  Interruption* outer_;
  std::exception_ptr thrown_;
};

}  // namespace tenon::core
