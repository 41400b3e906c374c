// One use of a kernel. Its constants and the kinds of its arguments select the compiled code; the
// arguments' values never do.
#pragma once

#include <tenon/plugin.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <tenon/plugin/loop.hpp>
#include <vector>

#include "gpu/element.hpp"

namespace tenon::gpu {

class Device;

/// Axes, with the strides of some operands in elements.
using Axes = plugin::Loop<16>;

/// An identifier in a kernel: a string literal, and perhaps a number after it.
struct Name {
  Name(const char* literal, int suffix = -1) : stem(literal), number(suffix) {}
  [[nodiscard]] std::string text() const;

  const char* stem;
  int number;
};

/// The part of a buffer that a kernel may reach.
struct Operand {
  Name name;
  const Element* element;
  bool reads;
  bool writes;
  int lanes;
  void* buffer;
  std::int64_t start;  ///< In bytes, at a multiple of `Limits::alignment` in memory.
  std::int64_t bytes;
};

struct Argument {
  enum class Kind : std::uint8_t { constant, alias, shared, word, index, scalar, axes, operand };

  Kind kind;
  Name name;
  const Element* element = nullptr;
  std::int64_t number = 0;
  int axis_count = 0;
  int operand_count = 0;
};

/// How a kernel sees a view: by default as elements of its dtype, one at a time.
struct Seen {
  const Element* element = nullptr;
  int lanes = 1;
};

class Launch {
 public:
  /// `files` are in kernels/. The last defines `run()`, and T is `computed(dtype)` in all.
  Launch(Device& device, std::initializer_list<const char*> files, DType dtype = uint32);

  // -- What is compiled in --

  Launch& constant(Name name, std::int64_t value);
  /// A name for the element's value type.
  Launch& alias(Name name, const Element& element);
  Launch& shared(Name name, const Element& element, std::int64_t count);
  /// Lets the kernel use `shuffle_xor` within SUBGROUP_SIZE threads, where the device can.
  Launch& use_subgroups();
  /// Text that comes before the files. `write` is called only if no kernel for `key` is at hand.
  Launch& generate(std::string_view key, std::function<std::string()> write);

  // -- What is passed --

  /// A uint.
  Launch& word(Name name, std::uint32_t value);
  /// An Index, in which a negative number wraps around.
  Launch& index(Name name, std::int64_t value);
  /// One element as it lies in memory. The kernel gets its value.
  Launch& scalar(Name name, DType dtype, const void* bytes);
  Launch& real(Name name, DType dtype, double value);
  /// Defines `Place NAME(Place start, Index position)`, which adds to `start.at[k]` the offset of
  /// operand k at a row-major position.
  Launch& axes(Name name, Axes axes);

  /// These define `load_NAME(Index)` and `store_NAME(Index, value)`, from the view's first element.
  Launch& reads(Name name, const tenon_view& view, Seen seen = {});
  Launch& writes(Name name, const tenon_view& view, Seen seen = {});
  Launch& updates(Name name, const tenon_view& view, Seen seen = {});

  /// Queues `groups` groups, in as many dispatches as the device needs. `work` is the whole cost,
  /// by the measure of cost.hpp. One group must be brief, and one thread take fewer than 60,000
  /// steps in all of its loops, where lavapipe stops.
  void run(std::int64_t groups, double work);
  /// The same with a thread for each of `count` things.
  void run_threads(std::int64_t count, double work_of_each);

  // -- For the device --

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] std::span<const char* const> files() const { return files_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }
  [[nodiscard]] const std::vector<Operand>& operands() const { return operands_; }
  [[nodiscard]] std::string generated_text() const { return write_ ? write_() : ""; }
  /// 1 unless it uses them.
  [[nodiscard]] int subgroup_size() const { return subgroup_size_; }
  /// Whether Index has 64 bits.
  [[nodiscard]] bool is_wide() const { return is_wide_; }
  /// Whether an operand is larger than `Limits::binding_bytes`.
  [[nodiscard]] bool is_large() const { return is_large_; }
  /// The values of the arguments.
  [[nodiscard]] const std::vector<std::uint32_t>& words() const { return words_; }

 private:
  struct Value {
    std::int64_t bits;
    bool is_index;
  };

  void push_index(std::int64_t value);
  Launch& add_operand(Name name, const tenon_view& view, Seen seen, bool reads, bool writes);
  [[nodiscard]] std::string key() const;
  void pack();

  Device& device_;
  std::vector<const char*> files_;
  DType dtype_;
  int subgroup_size_ = 1;
  bool is_wide_ = false;
  bool is_large_ = false;
  std::vector<Argument> arguments_;
  std::vector<Operand> operands_;
  std::vector<Value> values_;
  std::vector<std::uint32_t> words_;
  std::string generated_key_;
  std::function<std::string()> write_;
};

}  // namespace tenon::gpu
