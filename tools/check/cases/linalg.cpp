// Contractions and decompositions.
#include <algorithm>
#include <map>
#include <numeric>
#include <tenon/tenon.hpp>

#include "cases/case.hpp"
#include "cases/values.hpp"

namespace tenon::check {
namespace {

using Complex = std::complex<double>;

/// Along a summed axis, equal terms would round alike and so add up their errors.
Input draw_factor(Random& random, DType dtype, const Shape& shape, std::int64_t terms) {
  const Layout layout = terms > 16 ? writable_layout(random) : any_layout(random);
  return draw_input(random, dtype, shape, Values::ordinary, layout);
}

Shape batch_of(Shape batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

Case matmul_case(Random& random, DType dtype, const Shape& batch, std::int64_t m, std::int64_t k,
                 std::int64_t n) {
  const Shape right_batch = random.one_in(3) ? Shape() : batch;
  return contraction("matmul",
                     {draw_factor(random, dtype, batch_of(batch, m, k), k),
                      draw_factor(random, dtype, batch_of(right_batch, k, n), k)},
                     tolerance_of("matmul", dtype),
                     [](const Tensors& x) { return matmul(x[0], x[1]); });
}

/// The label `t` has the given length, and the others are short.
Case einsum_case(Random& random, DType dtype, const std::string& subscripts, std::int64_t t) {
  std::map<char, std::int64_t> lengths{{'t', t}};
  std::vector<Shape> shapes(1);
  std::int64_t terms = 1;
  const std::size_t arrow = subscripts.find('-');
  for (const char label : subscripts.substr(0, arrow)) {
    if (label == ',') {
      shapes.emplace_back();
      continue;
    }
    shapes.back().push_back(lengths.emplace(label, random.pick({1, 2, 3, 4, 5, 8})).first->second);
    if (shapes.size() == 1 && subscripts.find(label, arrow) == std::string::npos) {
      terms *= lengths[label];
    }
  }
  std::array dtypes{dtype, dtype};
  if (random.one_in(2)) {
    dtypes[random.below(2)] = part_dtype(dtype);
  }
  return contraction("einsum " + subscripts,
                     {draw_factor(random, dtypes[0], shapes[0], terms),
                      draw_factor(random, dtypes[1], shapes[1], terms)},
                     tolerance_of("einsum", dtype),
                     [=](const Tensors& x) { return einsum(subscripts, x); });
}

/// Square matrices whose diagonal is near 1 and outweighs the rest of its row and column.
struct Matrices {
  DType dtype;
  Shape batch;
  std::int64_t n;
  std::vector<Complex> elements;

  Matrices(Random& random, DType type, const Shape& batch_shape, std::int64_t order)
      : dtype(type), batch(batch_shape), n(order), elements(count_of(batch) * n * n) {
    for (std::int64_t i = 0; i < std::ssize(elements); ++i) {
      const auto small = draw(random, dtype, Values::ordinary).as<Complex>() / (12.0 * n);
      elements[i] = (i / n) % n == i % n ? 1.0 + small : small;
    }
  }

  Complex* row(std::int64_t matrix, std::int64_t which) {
    return &elements[((matrix * n) + which) * n];
  }

  /// Makes pivoting necessary.
  void shuffle_rows(Random& random) {
    for (std::int64_t matrix = 0; matrix < count_of(batch); ++matrix) {
      for (std::int64_t i = 1; i < n; ++i) {
        std::swap_ranges(row(matrix, i), row(matrix, i) + n, row(matrix, random.below(i)));
      }
    }
  }

  Input input(Random& random) const {
    return {dtype, batch_of(batch, n, n), writable_layout(random),
            [&](std::int64_t i) { return elements[i]; }};
  }
};

Tensor largest(const Tensors& /*inputs*/, const Tensor& result) { return max(abs(result)); }

void cholesky_cases(Random& random, const Sink& sink, Matrices a) {
  // The matrices are not Hermitian, so reading the wrong triangle shows.
  const bool upper = random.one_in(3);
  const std::string call = upper ? "cholesky upper" : "cholesky";
  const auto run = [=](const Tensors& x) { return cholesky(x[0], upper); };
  sink({call, {a.input(random)}, run, tolerance_of("cholesky", a.dtype), largest});

  const std::int64_t pivot = random.below(a.n);
  Complex* row = a.row(random.below(count_of(a.batch)), pivot);
  row[pivot] = random.pick({0.0, -1.0, std::numeric_limits<double>::quiet_NaN()});
  sink({.call = call + " with a bad pivot",
        .inputs = {a.input(random)},
        .run = run,
        .throws = true});
}

void lu_cases(Random& random, const Sink& sink, Matrices a) {
  const auto solved = [](const Tensors& x) { return solve(x[0], x[1]); };
  const auto inverted = [](const Tensors& x) { return inv(x[0]); };
  const auto determinant = [](const Tensors& x) { return det(x[0]); };
  a.shuffle_rows(random);
  const Shape sides = batch_of(a.batch, a.n, random.pick({1, 2, 5, 19}));
  const Input b = draw_input(random, a.dtype, sides, Values::ordinary);
  sink({"solve", {a.input(random), b}, solved, tolerance_of("solve", a.dtype), largest});
  sink({"inv", {a.input(random)}, inverted, tolerance_of("inv", a.dtype), largest});
  sink({"det", {a.input(random)}, determinant, tolerance_of("det", a.dtype, a.n * a.n)});

  const std::int64_t matrix = random.below(count_of(a.batch));
  const std::int64_t column = random.below(a.n);
  for (std::int64_t i = 0; i < a.n; ++i) {
    a.row(matrix, i)[column] = 0;
  }
  sink({.call = "solve singular", .inputs = {a.input(random), b}, .run = solved, .throws = true});
  sink({.call = "inv singular", .inputs = {a.input(random)}, .run = inverted, .throws = true});
  sink({"det singular", {a.input(random)}, determinant, tolerance_of("det", a.dtype, a.n * a.n)});
}

}  // namespace

Case contraction(const std::string& call, const std::vector<Input>& inputs, Tolerance tolerance,
                 const std::function<Tensor(const Tensors&)>& run) {
  return {call, inputs, run, tolerance, [run](const Tensors& x, const Tensor&) {
            return run({abs(astype(x[0], complex128)), abs(astype(x[1], complex128))});
          }};
}

void contraction_cases(Random& random, const Sink& sink, DType dtype) {
  const auto length = [&] { return random.pick({0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33, 67}); };
  const bool common = dtype >= float32;
  for (int round = 0; round < (common ? 60 : 12); ++round) {
    const Shape batch = random.pick<Shape>({{}, {}, {1}, {3}, {2, 5}});
    const std::array sizes{length(), length(), length()};
    sink(matmul_case(random, dtype, batch, sizes[0], sizes[1], sizes[2]));
  }
  sink(matmul_case(random, dtype, {}, 131, 67, 149));
  if (common) {
    sink(matmul_case(random, dtype, {}, 277, 53, 301));
    sink(matmul_case(random, dtype, {}, 523, 521, 1));
    sink(matmul_case(random, dtype, {}, 1, 521, 523));
    sink(matmul_case(random, dtype, {}, 2, 50'021, 3));
    sink(matmul_case(random, dtype, {5003}, 3, 4, 3));
  }
  for (const char* subscripts :
       {"tnm,tm->tn", "tm,mk->tk", "tm,km->kt", "tij,tjk->tik", "ti,ti->t", "ti,tj->tij", "t,t->",
        "ti,tj->ij", "ijt,jt->it", "atb,bc->cta", "abt,tba->", "tab,cba->tc", "ti,it->ti"}) {
    for (int round = 0; round < (common ? 3 : 1); ++round) {
      const std::int64_t t = round == 2 ? 4099 : random.pick({1, 7, 16, 33, 259});
      sink(einsum_case(random, dtype, subscripts, t));
    }
  }
}

void decomposition_cases(Random& random, const Sink& sink, DType dtype) {
  // A part of a matrix may be ill conditioned.
  const Sink whole = [&](Case example) {
    example.may_be_cut = false;
    sink(std::move(example));
  };
  const auto cases = [&](const Shape& batch, std::int64_t n) {
    const Matrices a(random, dtype, batch, n);
    cholesky_cases(random, whole, a);
    lu_cases(random, whole, a);
  };
  for (const std::int64_t n : {1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33}) {
    cases(random.pick<Shape>({{}, {1}, {3}, {2, 5}, {19}}), n);
  }
  cases({2053}, 3);
  cases({2}, 67);
  cases({}, dtype == float64 ? 277 : 131);
}

}  // namespace tenon::check
