// A call that outlives its slot. The host only lends a tenon_call, and all that it points to.
#pragma once

#include <tenon/plugin.h>

#include <span>
#include <vector>

#include "memory.hpp"

namespace queued {

/// A deep copy of a call of `map` or `matmul`, whose views hold addresses in place of handles.
class OwnedCall {
 public:
  explicit OwnedCall(const tenon_call& call);
  OwnedCall(const OwnedCall&) = delete;
  OwnedCall& operator=(const OwnedCall&) = delete;

  [[nodiscard]] const tenon_call& get() const { return call_; }
  [[nodiscard]] std::span<const SharedBuffer> inputs() const {
    return std::span(buffers_).first(call_.input_count);
  }
  /// The capabilities allow only one.
  [[nodiscard]] Buffer& output() const { return *buffers_.back(); }

 private:
  void keep_view(const tenon_view& view);
  template <class T>
  const T* keep(const T* items, std::int64_t count);

  tenon_call call_;
  std::vector<const tenon_view*> views_;
  std::vector<SharedBuffer> buffers_;
  std::vector<std::shared_ptr<const void>> copies_;
};

}  // namespace queued
