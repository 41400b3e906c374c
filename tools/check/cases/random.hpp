// Seeded choices that are the same on every platform, as the standard distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace tenon::check {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  /// In [0, count).
  std::int64_t below(std::uint64_t count) { return static_cast<std::int64_t>(bits() % count); }
  bool one_in(std::uint64_t count) { return below(count) == 0; }

  double between(double low, double high) {
    return low + ((high - low) * static_cast<double>(bits() >> 11U) * 0x1p-53);
  }

  template <class Items>
  auto pick(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }
  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tenon::check
