#include "gpu/launch.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/view.hpp>

#include "gpu/device.hpp"

namespace tenon::gpu {
namespace {

/// Below this, the sum of two indices fits in 32 bits.
constexpr std::int64_t narrow_limit = std::int64_t{1} << 31U;
/// Every kernel has room for this many axes, so that few layouts need one of their own.
constexpr int usual_axes = 4;

template <class T>
void append_bytes(std::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof(T));  // NOLINT(bugprone-sizeof-*)
}

}  // namespace

std::string Name::text() const { return stem + (number < 0 ? "" : std::to_string(number)); }

Launch::Launch(Device& device, std::initializer_list<const char*> files, DType dtype)
    : device_(device), files_(files), dtype_(computed(dtype)) {
  arguments_.reserve(24);
  operands_.reserve(4);
  values_.reserve(64);
  index("first_group", 0);
}

Launch& Launch::constant(Name name, std::int64_t value) {
  arguments_.push_back({Argument::Kind::constant, name, nullptr, value});
  return *this;
}

Launch& Launch::alias(Name name, const Element& element) {
  arguments_.push_back({Argument::Kind::alias, name, &element});
  return *this;
}

Launch& Launch::shared(Name name, const Element& element, std::int64_t count) {
  arguments_.push_back({Argument::Kind::shared, name, &element, count});
  return *this;
}

Launch& Launch::use_subgroups() {
  subgroup_size_ = device_.limits().subgroup_size;
  return *this;
}

Launch& Launch::generate(std::string_view key, std::function<std::string()> write) {
  generated_key_ = key;
  write_ = std::move(write);
  return *this;
}

Launch& Launch::word(Name name, std::uint32_t value) {
  arguments_.push_back({Argument::Kind::word, name});
  values_.push_back({value, false});
  return *this;
}

void Launch::push_index(std::int64_t value) {
  is_wide_ = is_wide_ || std::abs(value) >= narrow_limit;
  values_.push_back({value, true});
}

Launch& Launch::index(Name name, std::int64_t value) {
  arguments_.push_back({Argument::Kind::index, name});
  push_index(value);
  return *this;
}

Launch& Launch::scalar(Name name, DType dtype, const void* bytes) {
  arguments_.push_back({Argument::Kind::scalar, name, &element(dtype)});
  std::array<std::uint32_t, 4> words{};
  std::memcpy(words.data(), bytes, itemsize(dtype));
  for (int word = 0; 4 * word < itemsize(dtype); ++word) {
    values_.push_back({words[word], false});
  }
  return *this;
}

Launch& Launch::real(Name name, DType dtype, double value) {
  const auto narrow = static_cast<float>(value);
  return part_dtype(dtype) == float64 ? scalar(name, float64, &value)
                                      : scalar(name, float32, &narrow);
}

Launch& Launch::axes(Name name, Axes axes) {
  axes.coalesce();
  const int operands = axes.operand_count();
  const int room = std::max(axes.rank(), usual_axes);
  arguments_.push_back({Argument::Kind::axes, name, nullptr, 0, room, operands});
  push_index(axes.rank());
  Axes::Offsets reach{};
  const auto push_strides = [&](const Axes::Axis& axis) {
    for (int operand = 0; operand < operands; ++operand) {
      push_index(axis.strides[operand]);
      reach[operand] += std::abs(axis.strides[operand]) * (axis.size - 1);
    }
  };
  for (int slot = 1; slot < room; ++slot) {
    const Axes::Axis axis = axes.rank() > 1 ? axes.pop() : Axes::Axis{1, {}};
    push_index(axis.size);
    // Division by a multiplication and a shift, as Granlund and Montgomery give it.
    const auto size = static_cast<std::uint64_t>(std::min(axis.size, narrow_limit));
    const auto shift = static_cast<unsigned>(std::bit_width(size - 1));
    const std::uint64_t factor = ((((std::uint64_t{1} << shift) - size) << 32U) / size) + 1;
    values_.push_back({static_cast<std::int64_t>(factor), true});
    values_.push_back({shift, true});
    push_strides(axis);
  }
  push_strides(axes.pop());
  is_wide_ = is_wide_ || std::ranges::max(reach) >= narrow_limit;
  return *this;
}

Launch& Launch::add_operand(Name name, const tenon_view& view, Seen seen, bool reads, bool writes) {
  const Element& type = seen.element != nullptr ? *seen.element : element(plugin::dtype(view));
  if (device_.misalignment(view, type.bytes) != 0) {
    plugin::decline("a complex tensor is not aligned to the size of its elements");
  }
  const std::int64_t size = itemsize(plugin::dtype(view));
  std::int64_t start = view.byte_offset;
  std::int64_t end = view.byte_offset + size;
  for (int axis = 0; axis < view.rank; ++axis) {
    const std::int64_t reach = view.strides[axis] * (view.shape[axis] - 1) * size;
    (reach < 0 ? start : end) += reach;
  }
  start -= (device_.misalignment_of(view.buffer) + start) % device_.limits().alignment;
  operands_.push_back({name, &type, reads, writes, seen.lanes, view.buffer, start, end - start});
  const int traits = (4 * seen.lanes) + (reads ? 2 : 0) + (writes ? 1 : 0);
  arguments_.push_back({Argument::Kind::operand, name, &type, traits});
  push_index((view.byte_offset - start) / type.bytes);
  is_wide_ = is_wide_ || (end - start) / type.bytes >= narrow_limit;
  is_large_ = is_large_ || end - start > device_.limits().binding_bytes;
  return *this;
}

Launch& Launch::reads(Name name, const tenon_view& view, Seen seen) {
  return add_operand(name, view, seen, true, false);
}

Launch& Launch::writes(Name name, const tenon_view& view, Seen seen) {
  return add_operand(name, view, seen, false, true);
}

Launch& Launch::updates(Name name, const tenon_view& view, Seen seen) {
  return add_operand(name, view, seen, true, true);
}

std::string Launch::key() const {
  std::string key;
  key.reserve((40 * arguments_.size()) + generated_key_.size() + 32);
  // Literals keep their addresses, and this key never leaves the process.
  for (const char* file : files_) {
    append_bytes(key, file);
  }
  append_bytes(key,
               std::array<int, 4>{static_cast<int>(dtype_), subgroup_size_, is_wide_, is_large_});
  for (const Argument& argument : arguments_) {
    append_bytes(key, std::array<std::intptr_t, 3>{
                          reinterpret_cast<std::intptr_t>(argument.name.stem),
                          reinterpret_cast<std::intptr_t>(argument.element), argument.number});
    append_bytes(key, std::array{static_cast<int>(argument.kind), argument.name.number,
                                 argument.axis_count, argument.operand_count});
  }
  return key.append(generated_key_);
}

void Launch::pack() {
  words_.clear();
  words_.reserve(2 * values_.size());
  for (const Value& value : values_) {
    const auto bits = static_cast<std::uint64_t>(value.bits);
    words_.push_back(static_cast<std::uint32_t>(bits));
    if (value.is_index && is_wide_) {
      words_.push_back(static_cast<std::uint32_t>(bits >> 32U));
    }
  }
}

void Launch::run(std::int64_t groups, double work) {
  const Limits& limits = device_.limits();
  is_wide_ = is_wide_ || limits.is_always_wide || groups * limits.group_size >= 2 * narrow_limit;
  if (is_wide_ && !limits.has_wide_indices) {
    plugin::decline("the device cannot count beyond 2^31 elements");
  }
  pack();
  Kernel& kernel = device_.kernel_for(key(), *this);
  const double work_of_each = std::max(work, 1.0) / static_cast<double>(groups);
  const auto most = static_cast<std::int64_t>(
      std::clamp(limits.work_at_once / work_of_each, 1.0, static_cast<double>(limits.groups)));
  for (std::int64_t first = 0; first < groups; first += most) {
    if (first != 0) {
      values_.front().bits = first;
      pack();
    }
    const std::int64_t count = std::min(most, groups - first);
    device_.dispatch(kernel, *this, count, work_of_each * static_cast<double>(count));
    ++device_.counts.dispatches;
  }
}

void Launch::run_threads(std::int64_t count, double work_of_each) {
  index("thread_count", count);
  run(divide_up(count, device_.limits().group_size), work_of_each * static_cast<double>(count));
}

}  // namespace tenon::gpu
