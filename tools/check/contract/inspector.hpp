// Stands between a runtime and a plugin, where it sees what the public API hides.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "contract/fence.hpp"

namespace tenon::check {

/// How kernels are called.
struct Mode {
  bool fenced = false;    ///< As by `run_fenced`, which waits for the device after each.
  bool together = false;  ///< Each waits a moment for another thread's, so that they overlap.
  std::optional<tenon_slot> hidden;   ///< Declined for the plugin, so that another slot is used.
  std::byte pattern = usual_pattern;  ///< In the guards and the outputs, if `fenced`.
};

struct Observations {
  core::SlotSet kernels;  ///< Those that succeeded.
  std::string breach;     ///< The first of the contract; empty if none.
  bool device_lost = false;
  bool shape_refused = false;  ///< By the rule of a plugin's own op.
};

class Inspector {
 public:
  /// `open` is given nothing by which to tell inspectors apart, so a process has one.
  static Inspector& instance();

  /// The plugin's table with this round its kernels, shape rules, `supports` and `open`.
  const tenon_plugin* wrap(const tenon_plugin& table);

  /// The one that a runtime has opened through that table.
  Device& device() { return device_; }

  /// Only while no kernel runs.
  void set_mode(const Mode& mode) { mode_ = mode; }
  void note_breach(const std::string& breach);
  /// What has happened since the last call.
  Observations take();

 private:
  void wrap_named_ops();
  tenon_status shape_rule(const tenon_call& call, tenon_result_type& result, tenon_error* error);
  tenon_status supports(const tenon_call& call, tenon_error* error);
  tenon_status run(const tenon_call& call, tenon_error* error);
  void meet_another_thread();
  void note_status(const tenon_call& call, tenon_status status, const tenon_error& error);

  Device device_;
  tenon_plugin wrapped_{};
  std::vector<tenon_named_op> wrapped_ops_;
  std::vector<const tenon_named_op*> wrapped_op_list_;
  Mode mode_;
  std::atomic<unsigned> arrivals_ = 0;
  std::mutex mutex_;
  Observations seen_;
};

}  // namespace tenon::check
