#include "cases/factorings/sample.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <sstream>
#include <tenon/creation.hpp>
#include <tenon/error.hpp>

#include "cases/values.hpp"

namespace tenon::check {
namespace {

constexpr std::array spectrum_names{"distinct values", "repeated values", "half the rank",
                                    "graded values", "rank 0"};

Input input_of(DType dtype, Shape batch, Layout layout, const std::vector<Matrix>& matrices) {
  const std::int64_t size = std::ssize(matrices[0].elements);
  batch.push_back(matrices[0].rows);
  batch.push_back(matrices[0].columns);
  return {dtype, batch, layout,
          [&](std::int64_t i) { return matrices[i / size].elements[i % size]; }};
}

}  // namespace

std::vector<Form> draw_forms(Random& random, DType dtype) {
  std::vector<Form> forms;
  const auto add = [&](const Shape& batch, std::int64_t rows, std::int64_t columns) {
    const auto spectrum = static_cast<Spectrum>(forms.size() % spectrum_names.size());
    forms.push_back({dtype, batch, rows, columns, spectrum});
  };
  const auto any_batch = [&] { return random.pick<Shape>({{}, {1}, {3}, {2, 2}}); };
  for (const std::int64_t n : {1, 2, 3, 4, 5, 16, 17, 19, 9}) {
    add(any_batch(), n, n);
  }
  for (const auto& [m, n] : {std::pair(3, 2), {4, 1}, {19, 5}, {37, 18}}) {
    add(any_batch(), m, n);
    add(any_batch(), n, m);
  }
  const std::int64_t largest = dtype == float64 ? 67 : 35;
  forms.push_back({dtype, {}, largest, largest, Spectrum::distinct});
  forms.push_back({dtype, {2}, 33, 33, Spectrum::repeated});
  forms.push_back({dtype, {131}, 2, 2, Spectrum::distinct});
  forms.push_back({dtype, {67}, 3, 3, Spectrum::distinct});
  return forms;
}

Matrix draw_spectrum(Random& random, const Form& form) {
  Matrix values(1, std::min(form.rows, form.columns));
  for (std::int64_t i = 0; i < values.columns; ++i) {
    const double place =
        (static_cast<double>(i) + random.between(0.4, 0.6)) / static_cast<double>(values.columns);
    const std::array choices{(1.9 * place) - 1, i % 3 == 2 ? -0.5 : 1, i % 2 == 0 ? 1 - place : 0,
                             std::exp2(-16 * (place - (0.4 / static_cast<double>(values.columns)))),
                             0.0};
    values(0, i) = choices.at(static_cast<int>(form.spectrum));
  }
  return values;
}

Matrix draw_unitary(Random& random, DType dtype, std::int64_t order) {
  Matrix unitary = identity_matrix(order);
  for (std::int64_t round = 0; round < std::min<std::int64_t>(order, 8); ++round) {
    Matrix mirror(order, 1);
    for (Number& element : mirror.elements) {
      element = draw(random, dtype, Values::ordinary).as<Number>();
    }
    const Matrix change = mirror * (mirror.adjoint() * unitary);
    const double weight = 2 / (mirror.adjoint() * mirror)(0, 0).real();
    for (std::size_t i = 0; i < unitary.elements.size(); ++i) {
      unitary.elements[i] -= weight * change.elements[i];
    }
  }
  // So few reflections leave the diagonal heavy, and a pivot would never be sought.
  for (std::int64_t row = 1; row < order; ++row) {
    unitary.swap_rows(row, random.below(row + 1));
  }
  return unitary;
}

Matrix draw_general(Random& random, const Form& form) {
  const Matrix left = draw_unitary(random, form.dtype, form.rows);
  const Matrix right = draw_unitary(random, form.dtype, form.columns);
  return left * diagonal_matrix(form.rows, form.columns, draw_spectrum(random, form)) * right;
}

Sample::Sample(Random& random, const Form& form, const std::function<Matrix()>& draw)
    : Form(form),
      norm(random.pick({1.0, 1.0, 0x1p-24, 0x1p20})),
      layout(batch.size() == 1 && random.one_in(5) ? Layout::repeated_first
                                                   : writable_layout(random)),
      tolerance(tolerance_of("svd", dtype, std::max(rows, columns))) {
  const std::int64_t count = count_of(batch);
  while (std::ssize(matrices) < (layout == Layout::repeated_first ? 1 : count)) {
    for (Number& element : matrices.emplace_back(draw()).elements) {
      element *= norm;
    }
  }
  matrices.resize(count, Matrix(matrices[0]));
}

Input Sample::input(const std::vector<Matrix>& given) const {
  return input_of(dtype, batch, layout, given.empty() ? matrices : given);
}

Case Sample::judged(const std::string& call, const Judge& judge, DType result_dtype, int power,
                    const std::vector<Matrix>& given) const {
  const auto sample = std::make_shared<const Sample>(*this);
  const double scale = std::pow(norm, power);
  return {.call = call + ", of " + spectrum_names.at(static_cast<int>(spectrum)),
          .inputs = {input(given)},
          .run =
              [=](const Tensors& x) {
                const std::vector<Matrix> shown = judge(*sample, x[0]);
                return input_of(result_dtype, sample->batch, Layout::dense, shown).make();
              },
          .tolerance = tolerance,
          .scale = [=](const Tensors&, const Tensor&) { return full({}, scale); },
          .may_be_cut = false};
}

Case Sample::spoilt(Random& random, const std::string& call,
                    const std::function<Tensor(const Tensor& a)>& run) const {
  using Limits = std::numeric_limits<double>;
  std::vector<Matrix> given = matrices;
  const std::int64_t which = layout == Layout::repeated_first ? 0 : random.below(given.size());
  const std::int64_t row = random.below(rows);
  const std::int64_t column = random.below(std::min(row + 1, columns));
  given[which](row, column) = random.pick({Limits::quiet_NaN(), -Limits::infinity()});
  return {.call = call + " with an element that is not finite",
          .inputs = {input(given)},
          .run = [=](const Tensors& x) { return run(x[0]); },
          .throws = true,
          .may_be_cut = false};
}

void Sample::demand(bool is_met, const std::string& otherwise) {
  if (!is_met) {
    throw ValueError(otherwise);
  }
}

void Sample::demand_close(const Matrix& a, const Matrix& b, double scale,
                          const std::string& otherwise) const {
  const double gap = gap_between(a, b);
  const double allowed = tolerance.ulps * std::ldexp(scale, 1 - format_of(dtype).digits);
  if (std::isnan(gap) || gap > allowed) {
    std::ostringstream text;
    text << otherwise << ": an element is off by " << gap << ", and " << allowed << " is allowed";
    throw ValueError(text.str());
  }
}

void Sample::demand_orthonormal(const Matrix& vectors, const std::string& name) const {
  demand_close(vectors.adjoint() * vectors, identity_matrix(vectors.columns), 1,
               name + " are not orthonormal");
}

}  // namespace tenon::check
