#include "commons.hpp"

#include <cmath>
#include <numbers>
#include <source_location>
#include <stdexcept>
#include <string>

namespace tenon::test {
namespace {

constexpr std::int64_t ramp_length = 300'000;
constexpr std::int64_t note_length = 20'000;
constexpr std::int64_t side = 128;

void expect(double got, double wanted, double tolerance = 0,
            std::source_location where = std::source_location::current()) {
  if (!(std::abs(got - wanted) <= tolerance)) {
    throw std::runtime_error("line " + std::to_string(where.line()) + ": expected " +
                             std::to_string(wanted) + ", got " + std::to_string(got));
  }
}

double total_of(const Tensor& x) { return sum(x).item<double>(); }
double largest_in(const Tensor& x) { return max(abs(x)).item<double>(); }

Tensor seeded_normals() {
  Generator generator = rng(1);
  return randn(generator, {note_length});
}

}  // namespace

Commons::Commons()
    : ramp_(arange(ramp_length, float64)),
      matrix_(ramp_[slice(0, side * side)].reshape({side, side})),
      weights_(arange(note_length, float64).requires_grad_()) {
  const Use scope = use("reference");
  normals_ = from_vec(seeded_normals().to_vec<double>());
}

void Commons::work(int worker, std::minstd_rand& dice) {
  constexpr std::array devices{"cpu-tbb", "cpu-tbb", "remote:0", "remote:1"};
  const Use scope = use(devices[dice() % devices.size()]);
  const auto number = static_cast<int>(dice() % 60) + 1;
  switch (dice() % 14) {
    case 0:
      return leave_note(number);
    case 1:
    case 2:
      return read_note(number);
    case 3:
    case 4:
    case 5:
      return add_to_ledger(worker, number);
    case 6:
      return read_views(number);
    case 7:
      return multiply(number);
    case 8:
      return transform(number);
    case 9:
      return draw(number);
    case 10:
      return differentiate(number);
    case 11:
      return decompose(number);
    case 12:
      return compute_small(number);
    default:
      return manage(number);
  }
}

void Commons::settle() {
  if (const std::int64_t passes = passes_.exchange(0); passes != 0) {
    expect(largest_in(weights_.grad() - weights_.detach() * (2 * passes)), 0);
    weights_.set_grad({});
  }
  notes_ = {};
  ledger_ = std::make_shared<Ledger>();
  default_runtime().empty_cache();
}

void Commons::leave_note(int number) {
  Tensor source = full({note_length}, static_cast<double>(number));
  source.synchronize();
  Note note{source * 2 + 1, (2.0 * number) + 1};
  {
    const std::lock_guard lock(mutex_);
    std::swap(notes_[number % notes_.size()], note);
  }
  if (number % 2 == 0) {
    source *= 0;
  }
}

void Commons::read_note(int number) {
  std::unique_lock lock(mutex_);
  const auto [tensor, value] = notes_[number % notes_.size()];
  lock.unlock();
  if (tensor.defined()) {
    expect(total_of(tensor * tensor), value * value * note_length);
    expect(tensor[number].item<double>(), value);
  }
}

void Commons::add_to_ledger(int worker, int number) {
  // A new one has been on no device yet, and so is written without a lock.
  std::shared_ptr<Ledger> ledger;
  if (number <= 6) {
    const Use scope = use("cpu-tbb");
    ledger = std::make_shared<Ledger>();
    ledger->rows.synchronize();
  }
  {
    const std::lock_guard lock(mutex_);
    ledger = ledger_ = ledger != nullptr ? ledger : ledger_;
  }
  Tensor row = ledger->rows[worker];
  const Tensor before = row + 1;
  row += number;
  double& total = ledger->totals[worker];
  expect(largest_in(before - 1 - total), 0);
  total += number;
  expect(largest_in(row - total), 0);
}

void Commons::read_views(int number) const {
  const std::int64_t count = ((ramp_length - 1) / number) + 1;
  const std::int64_t series = number * count * (count - 1) / 2;
  expect(total_of(ramp_[slice({}, {}, number)]), static_cast<double>(series));
  expect(largest_in(ramp_ + ramp_[slice({}, {}, -1)] - (ramp_length - 1)), 0);
}

void Commons::multiply(int number) const {
  expect(largest_in(matmul(matrix_, eye(side) * number) - matrix_ * number), 0);
}

void Commons::transform(int number) const {
  const std::int64_t length = 1024 + (30 * (number % 8));
  const auto n = static_cast<double>(length);
  const Tensor wave = cos(ramp_[slice(0, length)] * (2 * std::numbers::pi * number / n));
  const Tensor spectrum = abs(fft(broadcast_to(wave, {16, length})));
  expect(spectrum[{15, number}].item<double>(), n / 2, 1e-8);
  expect(total_of(spectrum), 16 * n, 1e-5);
}

void Commons::draw(int number) {
  if (number % 2 == 0) {
    expect(largest_in(seeded_normals() - normals_), 0, 1e-13);
  } else {
    const Tensor drawn = randn(generator_, {note_length});
    const double deviation = std::sqrt(2.0 / note_length);
    expect(total_of(drawn * drawn) / note_length, 1, 8 * deviation);
  }
}

void Commons::differentiate(int number) {
  const Tensor loss = sum(weights_ * weights_ * number);
  if (number % 2 == 0) {
    loss.backward();
    passes_ += number;
  } else {
    const Tensor gradient = autograd::grad({loss}, {weights_}).front();
    expect(largest_in(gradient - weights_.detach() * (2 * number)), 0);
  }
}

/// Ones with `number` more on the diagonal have the eigenvalues `number` and `number + 40`.
void Commons::decompose(int number) const {
  const Use scope = use("cpu-tbb");
  const Tensor a = eye(40) * number + 1;
  const auto [values, vectors] = eigh(a);
  expect(values[0].item<double>(), number, 1e-10);
  expect(values[-1].item<double>(), number + 40, 1e-10);
  expect(largest_in(solve(a, ones({40})) * (number + 40) - 1), 0, 1e-12);
  const Tensor part = ramp_[slice(0, note_length)];
  expect(largest_in(sort(part[slice({}, {}, -1)]) - part), 0);
}

void Commons::compute_small(int number) {
  Tensor x = zeros({4});
  for (int step = 0; step < number; ++step) {
    x = x + 1;
  }
  expect(total_of(x), 4 * number);
}

void Commons::manage(int number) {
  const Runtime runtime = default_runtime();
  expect(static_cast<double>(runtime.stats().fallbacks.size()), 0);
  if (number % 8 == 0) {
    runtime.empty_cache();
  } else if (number % 8 == 1) {
    runtime.synchronize();
  } else if (number % 8 == 2) {
    runtime.select_backend(number % 16 == 2 ? "auto" : "cpu-tbb");
  }
}

}  // namespace tenon::test
