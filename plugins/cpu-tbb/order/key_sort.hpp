// Sorting lines by way of int32 or int64 keys. Equal keys are the same bits, so neither the method
// nor the threads can change the result of a full sort.
#pragma once

#include <cstdint>
#include <tenon/plugin/view.hpp>

#include "device/device.hpp"
#include "device/walk.hpp"
#include "order/quicksort.hpp"

namespace tenon::cpu::order {

/// One call of `sort`.
struct Job {
  Device& device;
  const tenon_view& x;
  const tenon_view& y;
  const tenon_sort_params& params;
  Places needed;

  [[nodiscard]] std::int64_t length() const { return x.shape[params.axis]; }

  /// Inverting a key's bits reverses the order.
  [[nodiscard]] int flip() const { return params.descending != 0 ? -1 : 0; }

  template <class T>
  [[nodiscard]] plugin::Line<T> line(const tenon_view& view, std::int64_t offset) const {
    return {static_cast<T*>(tenon_view_data(&view)) + offset, length(), view.strides[params.axis]};
  }
};

/// How a line of the input becomes keys, and the sorted keys a line of the output.
template <class Key>
class Coding {
 public:
  /// Returns a note for `decode`.
  virtual int encode(std::int64_t input_offset, Key* keys) const = 0;
  /// May overwrite the keys. They lie in the output's line if that is dense and of their size.
  virtual void decode(const Walk<2>::Offsets& offsets, Key* keys, int note) const = 0;

 protected:
  ~Coding() = default;
};

template <class Key>
void sort_lines(const Job& job, const Coding<Key>& coding);

/// For real values.
void sort_values(const Job& job);
/// For positions, and for complex values.
void sort_positions(const Job& job);

}  // namespace tenon::cpu::order
