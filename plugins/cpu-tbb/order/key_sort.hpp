// Sorting lines by way of int32 or int64 keys. Equal keys are the same bits, so neither the method
// nor the threads can change a result.
#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "device/walk.hpp"

namespace tenon::cpu::order {

/// How a line of the input becomes keys, and the sorted keys a line of the output.
template <class Key>
class Coding {
 public:
  /// Returns a note for `decode`.
  virtual int encode(std::int64_t input_offset, Key* keys) const = 0;
  /// May overwrite the keys.
  virtual void decode(const Walk<2>::Offsets& offsets, Key* keys, int note) const = 0;

 protected:
  ~Coding() = default;
};

template <class Key>
void sort_lines(Device& device, const Walk<2>& lines, std::int64_t length,
                const Coding<Key>& coding);

/// On the caller's thread.
template <class Key>
void sort_keys(Key* keys, std::int64_t count);

}  // namespace tenon::cpu::order
