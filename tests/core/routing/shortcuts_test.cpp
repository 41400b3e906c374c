// The kernels that stand for compositions, and the backends that lack them.
#include <cmath>

#include "doubles/posing.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

/// Between them they take every way of each composition.
std::vector<Tensor> searches_and_masks() {
  Generator generator = rng(5);
  const Tensor whole = randint(generator, 0, 900, {40'000});
  const Tensor x = where(whole == 7, std::nan(""), whole / 8);
  const Tensor few = x[slice(0, 600)];
  const Tensor points = arange(3, 90) * 1.25;
  const Tensor heights = whole[slice(0, 87)] * 0.3;
  return {searchsorted(sort(few), x[slice(0, 5)]),
          searchsorted(sort(x), few, Side::right),
          searchsorted(sort(few), x[slice(0, 3000)]),
          x[whole < 9],
          few[few > 50],
          nonzero(reshape(few, {20, 30}) > 50)[1],
          repeat(few, whole[slice(0, 600)] % 3),
          interp(few, points, heights, {.left = -1}),
          interp(arange(6000) / 50, points, heights, {.right = 2})};
}

}  // namespace

TEST_CASE("a backend without the shortcuts composes the same values, and does not fall back") {
  const Stage stage("routing: {on_fallback: error}",
                    {{.has_own_memory = GENERATE(false, true),
                      .lacks = {TENON_SLOT_SEARCH, TENON_SLOT_REPEAT, TENON_SLOT_INTERP}}});
  const auto run_on = [](const char* backend) {
    const Use scope = use(backend);
    return searches_and_masks();
  };
  const std::vector<Tensor> composed = run_on("gpu");
  CHECK(stage.stats("cpu-tbb").calls == 0);
  const std::vector<Tensor> direct = run_on("cpu-tbb");
  for (const char* kernel : {"search", "repeat", "interp"}) {
    CHECK(stage.stats("cpu-tbb").kernels.contains(kernel));
  }
  for (std::size_t k = 0; k < direct.size(); ++k) {
    CAPTURE(k);
    CHECK(identical(composed[k], direct[k]));
  }
}

TEST_CASE("a shortcut that a backend does not take in some dtype is composed there too") {
  const Stage stage(
      "{backend: gpu, routing: {on_fallback: error}}",
      {{.declares = R"("slots": {"search": ["float32"], "repeat": [], "interp": []})"}});
  const Tensor x = from_vec<double>({1, 2, 4});
  CHECK(values(searchsorted(x, x + 1)) == Doubles{1, 2, 3});
  CHECK(values(x[x > 1]) == Doubles{2, 4});
  CHECK(values(repeat(x, array({2, 0, 1}))) == Doubles{1, 1, 4});
  CHECK(values(interp(x + 1, x, x * x)) == Doubles{4, 10, 16});
  CHECK(stage.stats().kernels.contains("gather"));
}
