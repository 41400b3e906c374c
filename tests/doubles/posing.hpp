// Plugins that pose as devices, for a test to steer and watch. cpu-tbb does their arithmetic.
#pragma once

#include <deque>
#include <functional>

#include "support/watched.hpp"

namespace tenon::test {

enum class Site { allocation, upload, download, peer_copy, kernel, synchronisation };

/// For a kernel or an upload: it is queued, and its failure shows when the result is read.
inline constexpr tenon_status fails_late = 100;

struct Pose {
  std::string name = "gpu";
  int priority = 0;
  bool has_own_memory = true;
  bool has_allocator = false;  ///< On host memory.
  bool is_absent = false;
  std::vector<tenon_slot> lacks = {};
  std::string declares = {};  ///< More capabilities, as in `"software": true`.
  std::int64_t capacity = 0;  ///< In bytes, if `memory_limit` does not give it.
  /// What each call comes to. One that fails leaves garbage where it was to write.
  std::function<tenon_status(Site)> trouble = {};

  // What has happened to it.
  int opens = 0;
  int emptyings = 0;
  std::int64_t bytes_in_use = 0;
  std::int64_t bytes_pooled = 0;  ///< Counts against the capacity until `empty_cache`.
  std::uint32_t flags = 0;
  std::map<int, void*> native_queues = {};
  bool is_lost = false;

  /// The next `times` calls at `site` come to `status`.
  void fail_next(Site site, tenon_status status = TENON_FAILED, int times = 1);
};

/// A runtime, made current, that has cpu-tbb, up to three poses and nothing else. One stage exists
/// at a time, and outlives its tensors.
class Stage {
 public:
  explicit Stage(const std::string& yaml = "", std::vector<Pose> cast = {{}},
                 const std::function<void(Config&)>& adjust = {});
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  [[nodiscard]] BackendStats stats(const std::string& backend = "gpu") const {
    return runtime.stats().backends.at(backend);
  }
  /// The rule that chose a backend for what `work` ran last, and then why the others did not.
  Strings explain(const std::function<Tensor()>& work) const;

  std::vector<Pose> poses;
  Pose& gpu = poses.front();
  std::deque<tenon_plugin> tables;
  Strings warnings;
  Strings notes;
  Runtime runtime;

 private:
  Config configure(const std::string& yaml, const std::function<void(Config&)>& adjust);

  Use scope_;
};

/// The memory behind a handle that a pose has made.
double* posed_memory(void* buffer);

}  // namespace tenon::test
