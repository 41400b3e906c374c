#include "contract/fence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <tenon/plugin/view.hpp>

namespace tenon::check {
namespace {

/// Wider than a row of any vector unit, and than most work groups.
constexpr std::int64_t guard_bytes = 4096;

using Visit = std::function<void(std::int64_t offset, std::int64_t bytes)>;

void walk(const tenon_view& view, int axis, std::int64_t offset, const Visit& visit) {
  const std::int64_t size = itemsize(plugin::dtype(view));
  if (axis == view.rank) {
    visit(offset, size);
    return;
  }
  for (std::int64_t i = 0; i < view.shape[axis]; ++i) {
    walk(view, axis + 1, offset + (i * view.strides[axis] * size), visit);
  }
}

/// Visits runs that together cover a view's elements.
void for_each_run(const tenon_view& view, const Visit& visit) {
  if (plugin::is_dense(view)) {
    visit(view.byte_offset, tenon_view_numel(&view) * itemsize(plugin::dtype(view)));
  } else {
    walk(view, 0, view.byte_offset, visit);
  }
}

std::int64_t end_of(const tenon_view& view) {
  std::int64_t last = 0;
  for (int axis = 0; axis < view.rank; ++axis) {
    last += std::max<std::int64_t>((view.shape[axis] - 1) * view.strides[axis], 0);
  }
  return view.byte_offset + ((last + 1) * itemsize(plugin::dtype(view)));
}

/// One buffer of a call, and the copy that the kernel gets.
class Fence {
 public:
  Fence(const Device& device, const tenon_call& call, void* original, std::byte pattern)
      : device_(device), original_(original), pattern_(pattern) {
    for (int k = 0; k < call.input_count + call.output_count; ++k) {
      const bool is_input = k < call.input_count;
      const tenon_view* view = is_input ? call.inputs[k] : call.outputs[k - call.input_count];
      if (view->buffer == original) {
        (is_input ? inputs_ : outputs_).push_back(view);
        bytes_ = std::max(bytes_, end_of(*view));
      }
    }
    allocate();
    fill(call.slot != TENON_SLOT_SCATTER && inputs_.empty());
    device.write(buffer_.get(), 0, before_);
  }

  [[nodiscard]] void* original() const { return original_; }

  [[nodiscard]] tenon_view moved(tenon_view view) const {
    if (device_.has_own_memory()) {
      view.buffer = buffer_.get();
      view.byte_offset += lead_;
    } else {
      view.buffer = static_cast<std::byte*>(buffer_.get()) + lead_;
    }
    return view;
  }

  void overwrite(const tenon_view& input, int value) {
    visit(plugin::dtype(input), [&]<class T>() {
      const T element = convert<T>(value);
      walk(input, 0, lead_ + input.byte_offset, [&](std::int64_t offset, std::int64_t bytes) {
        std::memcpy(&before_[offset], &element, bytes);
      });
    });
    device_.write(buffer_.get(), 0, before_);
  }

  /// Delivers the outputs if the kernel may have written them, and describes any other change.
  std::string finish(bool may_write) {
    Bytes after(before_.size());
    device_.read(after, buffer_.get(), 0);
    if (may_write && !outputs_.empty()) {
      for (const tenon_view* output : outputs_) {
        for_each_run(*output, [&](std::int64_t offset, std::int64_t bytes) {
          std::memcpy(&before_[lead_ + offset], &after[lead_ + offset], bytes);
        });
      }
      device_.write(original_, 0, std::span(before_).subspan(lead_, bytes_));
    }
    if (std::memcmp(before_.data(), after.data(), after.size()) == 0) {
      return {};
    }
    return describe(std::ranges::mismatch(before_, after).in1 - before_.begin() - lead_);
  }

 private:
  void allocate() {
    const std::int64_t guard = std::max(guard_bytes, device_.declared.alignment);
    if (device_.has_own_memory()) {
      lead_ = bytes_ + (2 * guard) <= device_.declared.max_buffer_bytes ? guard : 0;
      before_.resize(bytes_ + (2 * lead_));
      buffer_ = device_.allocate(before_.size());
    } else {
      before_.resize(bytes_ + (3 * guard));
      const auto memory = std::make_shared<Bytes>(before_.size());
      buffer_ = {memory, memory->data()};
      const std::uintptr_t apart = reinterpret_cast<std::uintptr_t>(original_) -
                                   reinterpret_cast<std::uintptr_t>(buffer_.get());
      lead_ = guard + static_cast<std::int64_t>(apart % guard);
    }
    std::memset(before_.data(), static_cast<int>(pattern_), before_.size());
  }

  void fill(bool is_only_written) {
    const tenon_view& first = is_only_written ? *outputs_.front() : tenon_view{};
    if (is_only_written && first.byte_offset == 0 && plugin::is_dense(first)) {
      return;  // It may never have been initialised.
    }
    device_.read(std::span(before_).subspan(lead_, bytes_), original_, 0);
    if (is_only_written) {
      for_each_run(first, [&](std::int64_t offset, std::int64_t bytes) {
        std::memset(&before_[lead_ + offset], static_cast<int>(pattern_), bytes);
      });
    }
  }

  [[nodiscard]] std::string describe(std::int64_t place) const {
    const auto covers = [&](const tenon_view* view) {
      bool found = false;
      for_each_run(*view, [&](std::int64_t offset, std::int64_t bytes) {
        found = found || (place >= offset && place < offset + bytes);
      });
      return found;
    };
    if (std::ranges::any_of(outputs_, covers)) {
      return "wrote to its output and then declined";
    }
    if (std::ranges::any_of(inputs_, covers)) {
      return "changed an input";
    }
    const tenon_view& view = outputs_.empty() ? *inputs_.front() : *outputs_.front();
    return fmt::format("wrote outside its output, {} bytes from the first element of an {}",
                       place - view.byte_offset, outputs_.empty() ? "input" : "output");
  }

  const Device& device_;
  void* original_;
  std::byte pattern_;
  std::vector<const tenon_view*> inputs_;
  std::vector<const tenon_view*> outputs_;
  std::int64_t bytes_ = 0;  // Of the original, as far as a view reaches.
  std::int64_t lead_ = 0;   // Where the original starts in the copy.
  Bytes before_;
  Buffer buffer_;
};

/// A call on the copies.
class FencedCall {
 public:
  FencedCall(const Device& device, const tenon_call& call, std::byte pattern)
      : device_(device), call_(call), pattern_(pattern) {
    for (const auto given :
         {std::span(call.inputs, call.input_count), std::span(call.outputs, call.output_count)}) {
      for (const tenon_view* view : given) {
        tenon_view& moved = views_.emplace_back(fence_of(*view).moved(*view));
        moved.version = 0;
        pointers_.push_back(&moved);
      }
    }
  }

  Fence& fence_of(const tenon_view& view) {
    const auto fence = std::ranges::find(fences_, view.buffer, &Fence::original);
    return fence != fences_.end() ? *fence
                                  : fences_.emplace_back(device_, call_, view.buffer, pattern_);
  }

  tenon_status run(tenon_error* error) {
    tenon_call moved = call_;
    moved.inputs = pointers_.data();
    moved.outputs = pointers_.data() + call_.input_count;
    return (device_.table.*kernel_slots[call_.slot].kernel)(device_.handle, &moved, error);
  }

  std::string finish(bool may_write) {
    for (Fence& fence : fences_) {
      if (std::string breach = fence.finish(may_write); !breach.empty()) {
        return breach;
      }
    }
    return {};
  }

 private:
  const Device& device_;
  const tenon_call& call_;
  std::byte pattern_;
  std::list<Fence> fences_;
  std::list<tenon_view> views_;
  std::vector<const tenon_view*> pointers_;
};

}  // namespace

FencedResult run_fenced(const Device& device, const tenon_call& call, std::byte pattern,
                        tenon_error* error) {
  FencedCall fenced(device, call, pattern);
  const tenon_status status = fenced.run(error);
  const bool is_orderly = status == TENON_OK || status == TENON_DECLINED;
  return {status, is_orderly ? fenced.finish(status == TENON_OK) : ""};
}

bool declines_constant(const Device& device, const tenon_call& call, int value) {
  FencedCall fenced(device, call, usual_pattern);
  const bool ends_in_positions = call.slot == TENON_SLOT_GATHER || call.slot == TENON_SLOT_SCATTER;
  for (const tenon_view* input : std::span(call.inputs, ends_in_positions ? 1 : call.input_count)) {
    fenced.fence_of(*input).overwrite(*input, value);
  }
  tenon_error error{sizeof error};
  return fenced.run(&error) == TENON_DECLINED;
}

}  // namespace tenon::check
