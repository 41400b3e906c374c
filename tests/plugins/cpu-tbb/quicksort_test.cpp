// The quicksort's way out of bad pivots, which no fixed input meets on every instruction set.
#include "order/quicksort.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/support.hpp"

namespace tenon::test {
namespace {

using Key = std::int64_t;

int splits = 0;

/// Each pivot is the greatest key, so that a split sets aside just that one.
constexpr cpu::order::QuickKernels<Key> unlucky{
    .are_wide = true,
    .few = 128,
    .sort_few = [](Key* keys, std::int64_t count) { std::sort(keys, keys + count); },
    .middling = [](const Key* keys,
                   std::int64_t count) { return *std::max_element(keys, keys + count); },
    .split = [](Key* keys, std::int64_t count, Key pivot) -> std::int64_t {
      ++splits;
      return std::partition(keys, keys + count, [=](Key key) { return key < pivot; }) - keys;
    }};

TEST_CASE("sort: after many unlucky pivots another method takes over") {
  const auto needed = GENERATE(std::vector<std::int64_t>{}, std::vector<std::int64_t>{300, 990});
  std::vector<Key> keys(1000);
  std::iota(keys.begin(), keys.end(), 0);
  std::ranges::shuffle(keys, std::mt19937(1));
  splits = 0;
  cpu::order::sort_keys(unlucky, keys.data(), std::ssize(keys), needed);
  // Twice the bits of the count, where these pivots alone would take 872.
  CHECK(splits == 20);
  std::vector<Key> expected(keys.size());
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(keys == expected);
}

}  // namespace
}  // namespace tenon::test
