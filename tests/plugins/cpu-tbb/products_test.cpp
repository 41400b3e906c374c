// Each of the methods behind `matmul` and `einsum`, on both sides of its thresholds.
#include <limits>
#include <random>

#include "support/support.hpp"

namespace tenon::test {
namespace {

using std::int64_t;

/// Sums of products of `whole` numbers are exact, so they cannot depend on the order of the terms.
Tensor operand(const Shape& shape, DType dtype, bool whole = true) {
  int64_t count = 1;
  for (const int64_t length : shape) {
    count *= length;
  }
  std::minstd_rand engine(count + shape[0]);
  const auto next = [&] { return (static_cast<double>(engine() % 7) - 3) * (whole ? 1 : 0.123); };
  std::vector<std::complex<double>> values(count);
  for (auto& value : values) {
    value = {next(), next()};
  }
  return from_vec(values, shape).astype(dtype);
}

struct Contraction {
  std::string subscripts;
  Shape a;
  Shape b;

  [[nodiscard]] Tensor on(const Runtime& runtime, DType a_dtype, DType b_dtype,
                          bool whole = true) const {
    const auto scope = use(runtime);
    return einsum(subscripts, operand(a, a_dtype, whole), operand(b, b_dtype, whole));
  }
};

const std::vector<Contraction> contractions{
    {"tij,tjk->tik", {37, 3, 3}, {37, 3, 3}},       // narrower than a vector
    {"tm,mk->tk", {4101, 8}, {8, 21}},              // overlapping vectors, several tasks
    {"m,mk->k", {150}, {150, 1025}},                // one row, with a last piece of one column
    {"tm,km->tk", {50, 9}, {11, 9}},                // b is copied into rows
    {"tm,mk->tk", {50, 300}, {300, 3}},             // b is copied into columns
    {"tm,mk->kt", {50, 9}, {9, 11}},                // the operands change places
    {"tnm,tm->tn", {3001, 5, 19}, {3001, 19}},      // dots with a tail
    {"tm,tm->t", {103, 3}, {103, 3}},               // dots shorter than a vector
    {"ijt,jkt->ikt", {5, 3, 43}, {3, 2, 43}},       // the batch is innermost
    {"ij,ij->", {7, 3001}, {7, 3001}},              // one sum, cut into runs with a remainder
    {"tmk,tkn->tmn", {2, 25, 8300}, {2, 8300, 6}},  // runs of a packed product
    {"mk,kn->mn", {61, 270}, {270, 275}},           // packed, with edges and several blocks
    {"km,nk->mn", {270, 61}, {275, 270}},           // the same from transposes
    {"mk,nk->mn", {9, 270}, {131, 270}},            // few rows, so b is read in place
    {"km,nk->mn", {95, 45}, {263, 95}},             // the same in several vectors
    {"mk,nk->mn", {40, 300}, {130, 300}},           // but not in the narrow tile that threads cut
    {"aimk,bikn->aibmn", {2, 3, 4, 5}, {3, 3, 5, 6}},  // several outer axes
    {"mk,kn->mn", {7, 140}, {140, 3}},                 // a short last strip
    {"k,kn->n", {8300}, {8300, 3}},                    // one narrow row, in several sums
    {"mk,nk->mn", {7, 301}, {10, 301}},                // grids of dots, with short last ones
    {"mk,nk->mn", {5, 6}, {703, 6}},                   // short sums, packed to spare a copy of b
    {"k,k->", {333}, {333}},                           // one dot, in several sums
    {"tm,m->t", {45, 2}, {2}},                         // a short dot in each lane
    {"im,tm->it", {3, 4}, {70, 4}},                    // the same for several vectors
    {"im,tm->it", {2, 5}, {51, 5}},                    // rows in slots of eight lanes
    {"tm,tm->t", {37, 7}, {37, 7}},                    // the same for both operands
    {"tm,m->t", {32, 8}, {8}},                         // full slots
    {"tm,m->t", {16, 6}, {6}},                         // too few rows for a load to reach past them
    {"tm,m->t", {35, 13}, {13}},                       // wider slots
    {"km,kn->mn", {8301, 2}, {8301, 2}},               // pairs, in runs
    {"tkm,tkn->tmn", {9, 3, 2}, {9, 3, 2}},            // fewer than fill a vector
    {"mk,kn->mn", {5, 141}, {141, 6}},                 // one tall strip
    {"mk,kn->mn", {50, 11}, {11, 100}},  // a small b that is packed, with a narrower last tile
};

std::vector<std::string> slots_of(const Contraction& contraction, DType a_dtype, DType b_dtype) {
  const Runtime runtime = strict("cpu-tbb");
  std::vector<std::string> slots;
  runtime.observe([&](const CallRecord& call) {
    if (call.slot == "einsum" || call.slot == "matmul") {
      slots.push_back(call.slot);
    }
  });
  const Tensor result = contraction.on(runtime, a_dtype, b_dtype);
  result.synchronize();
  runtime.observe({});
  CHECK(max_difference(result, contraction.on(strict("reference"), a_dtype, b_dtype)) == 0);
  return slots;
}

TEST_CASE("every method of contraction is exact on whole numbers, on each instruction set") {
  const Runtime reference = strict("reference");
  std::vector<Runtime> runtimes;
  for (const std::string& isa : cpu_isas()) {
    runtimes.push_back(strict("cpu-tbb", {{"isa", isa}}));
  }
  const auto [a_dtype, b_dtype] = GENERATE(table<DType, DType>({{float32, float32},
                                                                {float64, float64},
                                                                {complex64, complex64},
                                                                {complex128, complex128},
                                                                {complex128, float64},
                                                                {float32, complex64},
                                                                {int8, int8},
                                                                {int64, int64},
                                                                {bfloat16, bfloat16}}));
  for (const Contraction& contraction : contractions) {
    const Tensor expected = contraction.on(reference, a_dtype, b_dtype);
    for (std::size_t isa = 0; isa < runtimes.size(); ++isa) {
      INFO(contraction.subscripts << ' ' << a_dtype << ' ' << b_dtype << " on set " << isa);
      CHECK(max_difference(contraction.on(runtimes[isa], a_dtype, b_dtype), expected) == 0);
    }
  }
}

TEST_CASE("a contraction has the same bits for any number of threads") {
  const DType dtype = GENERATE(float32, complex128);
  const Runtime one = strict("cpu-tbb", {{"threads", "1"}});
  const Runtime two = strict("cpu-tbb", {{"threads", "2"}});
  for (const Contraction& contraction : contractions) {
    INFO(contraction.subscripts << ' ' << dtype);
    CHECK(identical(contraction.on(one, dtype, dtype, false),
                    contraction.on(two, dtype, dtype, false)));
  }
}

TEST_CASE("a large matmul reads reversed, stepped and broadcast operands") {
  const DType dtype = GENERATE(float16, float64, complex64);
  const auto products = [&](const Runtime& runtime) {
    const auto scope = use(runtime);
    const Tensor a = operand({30, 140}, dtype)[{slice({}, {}, -1), slice({}, {}, 2)}];
    const Tensor b = flip(operand({2, 70, 90}, dtype));
    return std::vector{matmul(a, b), matmul(a, broadcast_to(operand({70, 1}, dtype), {70, 90})),
                       matmul(broadcast_to(operand({70}, dtype), {30, 70}), b)};
  };
  const auto expected = products(strict("reference"));
  const auto actual = products(strict("cpu-tbb"));
  for (std::size_t index = 0; index < expected.size(); ++index) {
    CHECK(max_difference(actual[index], expected[index]) == 0);
  }
}

TEST_CASE("a matrix times its own transpose has the bits of any other product") {
  const DType dtype = GENERATE(float32, complex128);
  for (const std::string& isa : cpu_isas()) {
    const auto scope = use(strict("cpu-tbb", {{"isa", isa}}));
    const Tensor a = operand({2, 270, 131}, dtype, false);
    const Tensor turned = swapaxes(a, -1, -2);
    INFO(dtype << " on " << isa);
    CHECK(identical(matmul(turned, a), matmul(turned, a.copy())));
    CHECK(identical(matmul(a, turned), matmul(a.copy(), turned)));
  }
}

TEST_CASE("an infinity reaches only its own sums, where vectors or rows overlap") {
  const auto [k, n] = GENERATE(table<int64_t, int64_t>(
      {{4, 1}, {5, 1}, {13, 1}, {19, 1}, {19, 3}, {19, 21}, {301, 5}, {130, 70}}));
  constexpr double endless = std::numeric_limits<double>::infinity();
  for (const std::string& isa : cpu_isas()) {
    const auto scope = use(strict("cpu-tbb", {{"isa", isa}}));
    const Tensor a = ones({31, k}, float32);
    a.set({29, k - 4}, endless);
    const Tensor expected = full({31, n}, k, float32);
    expected.set({29}, endless);
    CHECK(identical(matmul(a, ones({k, n}, float32)), expected));
  }
}

TEST_CASE("a long float32 dot does not drift") {
  const auto scope = use(strict("cpu-tbb"));
  constexpr int64_t length = 1 << 22;
  const Tensor tenths = full({length}, 0.1, float32);
  // Adding these terms one by one is off by 4%.
  CHECK(matmul(tenths, ones({length}, float32)).item<double>() ==
        Approx(length * 0.1).epsilon(5e-5));
}

TEST_CASE("einsum serves small contractions itself, and leaves to matmul what needs copies") {
  const std::vector<std::string> direct{"einsum"};
  const std::vector<std::string> lowered{"matmul"};
  CHECK(slots_of({"tnm,tm->tn", {100, 4, 8}, {100, 8}}, complex128, float64) == direct);
  CHECK(slots_of({"xy,yz->xz", {100, 8}, {8, 8}}, float64, float64) == direct);
  CHECK(slots_of({"ij,ji->", {20, 30}, {30, 20}}, float64, float64) == lowered);
  CHECK(slots_of({"abk,kcd->acbd", {8, 4, 16}, {16, 8, 4}}, float64, float64) == lowered);
  CHECK(slots_of({"mk,kn->mn", {30, 70}, {70, 70}}, complex128, float64) == lowered);
}

}  // namespace
}  // namespace tenon::test
