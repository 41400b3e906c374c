// The comparison that the property tests rest on does tell right from wrong.
#include "cases/compare.hpp"

#include <fstream>
#include <limits>
#include <sstream>

#include "cases/batches.hpp"
#include "support/support.hpp"

namespace tenon::check {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
bool accepts(T actual, T expected, Tolerance tolerance) {
  const Runtime runtime = test::strict("reference");
  const Use scope = use(runtime);
  const Case example{
      "constant", {}, [=](const Tensors&) { return from_vec<T>({expected}); }, tolerance};
  return Expectation(example, runtime).mismatch(outcome_of(from_vec<T>({actual}))).empty();
}

TEST_CASE("a tolerance admits exactly as many ULP as it states") {
  CHECK_FALSE(accepts(1 + 0x1p-52, 1.0, {0}));
  CHECK(accepts(1 + 0x2p-52, 1.0, {2}));
  CHECK_FALSE(accepts(1 + 0x3p-52, 1.0, {2}));
  CHECK(accepts(0x2p-149F, 0.0F, {2}));
  CHECK_FALSE(accepts(0x3p-149F, 0.0F, {2}));
  CHECK(accepts(Float16(1 + 0x1p-10), Float16(1), {8}));
  CHECK_FALSE(accepts(Float16(1 + 0x2p-10), Float16(1), {8}));
  CHECK_FALSE(accepts(std::complex(1.0, 0x3p-52), std::complex(1.0, 0.0), {2}));
}

TEST_CASE("no tolerance excuses a wrong NaN, infinity, zero or integer") {
  const Tolerance loose{1e6};
  CHECK(accepts(-not_a_number, not_a_number, {0}));
  CHECK_FALSE(accepts(not_a_number, 1.0, loose));
  CHECK_FALSE(accepts(1.0, not_a_number, loose));
  CHECK_FALSE(accepts(std::numeric_limits<double>::max(), infinity, loose));
  CHECK_FALSE(accepts(-0.0, 0.0, loose));
  CHECK_FALSE(accepts(INT64_MAX - 1, INT64_MAX, loose));
}

TEST_CASE("the manual states the tolerance of every op") {
  std::ostringstream manual;
  manual << std::ifstream(TENON_SOURCE_DIR "/docs/check.md").rdbuf();
  CHECK_THAT(manual.str(), Catch::Contains(tolerance_table()));
  for (const Batch& batch : batches(0)) {
    for (const std::string& op : batch.ops) {
      CHECK_NOTHROW(tolerance_of(op, batch.dtype));
    }
  }
}

TEST_CASE("an input has its values in the layout that it names") {
  const Runtime runtime = test::strict("reference");
  const Use scope = use(runtime);
  const auto make = [](Layout layout) {
    return Input(int32, {2, 3}, layout, [](std::int64_t i) { return i; }).make();
  };
  for (const auto& [layout, strides] :
       std::vector<std::pair<Layout, Shape>>{{Layout::dense, {3, 1}},
                                             {Layout::transposed, {1, 2}},
                                             {Layout::reversed, {-3, -1}},
                                             {Layout::offset, {3, 1}},
                                             {Layout::padded, {6, 1}},
                                             {Layout::stepped, {6, 2}}}) {
    CHECK(make(layout).strides() == strides);
    CHECK(make(layout).to_vec<int>() == std::vector{0, 1, 2, 3, 4, 5});
  }
  const HostAccess shifted = make(Layout::offset).access();
  CHECK(reinterpret_cast<std::uintptr_t>(shifted.bytes()) % 16 == 4);
  CHECK(make(Layout::repeated_first).strides() == Shape{0, 1});
  CHECK(make(Layout::repeated_last).strides() == Shape{3, 0});
}

}  // namespace
}  // namespace tenon::check
