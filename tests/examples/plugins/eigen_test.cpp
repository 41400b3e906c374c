#include "examples.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

/// Small integers, so that every product is exact, in one of several layouts.
Tensor operand(std::int64_t rows, std::int64_t columns, int layout, DType dtype) {
  const auto made = [&](const Shape& shape) {
    const auto scope = use("reference");
    return astype(counting(shape) % 11 - 5, dtype);
  };
  switch (layout) {
    case 0:
      return made({3, rows, columns});
    case 1:
      return transpose(made({3, columns, rows}), {0, 2, 1});
    case 2:
      return made({3, rows + 1, columns + 2})[{slice(), slice(1, {}), slice(2, {})}];
    case 3:
      return made({3, rows, 2 * columns})[{slice(), slice({}, {}, -1), slice({}, {}, 2)}];
    case 4:
      return transpose(made({columns, rows}));
    default:
      return broadcast_to(made({columns}), {rows, columns});
  }
}

}  // namespace

TEST_CASE("eigen multiplies matrices of any layout") {
  const Runtime runtime(example_config("eigen"));
  const auto scope = use(runtime);
  const DType dtype = GENERATE(float32, float64);
  const auto [m, k, n] = GENERATE(table<int, int, int>({{2, 3, 4}, {5, 1, 3}, {37, 41, 29}}));
  for (int layouts = 0; layouts < 36; ++layouts) {
    CAPTURE(dtype, m, layouts);
    const Tensor a = operand(m, k, layouts / 6, dtype);
    const Tensor b = operand(k, n, layouts % 6, dtype);
    const Tensor product = matmul(a, b);
    CHECK(product.backend_type() == "eigen");
    CHECK(max_difference(product, matmul(a.to_backend("reference"), b)) == 0);
  }
}

TEST_CASE("eigen takes vectors, and einsum by way of matmul") {
  const Runtime runtime(example_config("eigen"));
  const auto scope = use(runtime);
  const Tensor a = counting({2, 3});
  CHECK(values(matmul(a, counting({3}))) == Doubles{5, 14});
  CHECK(values(matmul(counting({2}), a)) == Doubles{3, 4, 5});
  CHECK(values(einsum("ij,kj->ik", a, a)) == Doubles{5, 14, 14, 50});
  CHECK(runtime.stats().backends.at("eigen").calls == 3);
}

TEST_CASE("eigen says why it declines a call") {
  const Runtime runtime(example_config("eigen"));
  const auto scope = use(runtime);
  CHECK_ERROR(matmul(transpose(counting({3, 2})), counting({3})), PluginError,
              "copying the matrix");
  CHECK_ERROR(matmul(array({{1}}), array({{1}})), PluginError, "int64");
}

TEST_CASE("under auto, eigen gets matmul and queued gets nothing") {
  Config config = example_config("auto");
  config.on_fallback = FallbackPolicy::allow;
  const Runtime runtime(config);
  const auto scope = use(runtime);
  const Tensor x = counting({128, 128});
  CHECK(matmul(x, x).backend_type() == "eigen");
  CHECK((x + x).backend_type() != "eigen");
  CHECK(runtime.stats().backends.at("queued").calls == 0);
}
