// An ensemble of Ornstein-Uhlenbeck trajectories with correlated noise, on whichever backend
// global.yaml names:
//
//   dx = -rate x dt + L dW,  L L^T = D,  whose spectrum is  S(w) = D / (rate^2 + w^2).
//
// The exit status says whether the measured spectrum agrees with that formula.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <tenon/tenon.hpp>
#include <vector>

namespace {

using tenon::Backend;
using tenon::Tensor;

constexpr std::int64_t trajectories = 512;
constexpr std::int64_t modes = 2;
constexpr std::int64_t steps = 2048;
constexpr std::int64_t bins = 64;  // Those after the constant one, up to about w = 4.
constexpr double dt = 0.05;
constexpr double rate = 1;

/// Axes: trajectory, mode, time. The step is exact, and the start is already stationary.
Tensor simulate(const Backend& backend, const Tensor& diffusion) {
  std::vector<tenon::Generator> generators = backend.spawn_rngs(2024, trajectories);
  const Tensor factor = backend.cholesky(diffusion / (2 * rate));
  const auto noise = [&] {
    return backend.einsum("tm,km->tk", backend.randn(generators, {trajectories, modes}), factor);
  };
  const double decay = std::exp(-rate * dt);
  std::vector<Tensor> path{noise()};
  while (std::ssize(path) < steps) {
    path.push_back(decay * path.back() + std::sqrt(1 - (decay * decay)) * noise());
  }
  return backend.stack(path, -1);
}

/// The real part of the cross-spectrum, averaged over the trajectories. Axes: mode, mode, bin.
Tensor spectrum(const Backend& backend, const Tensor& path) {
  const Tensor amplitude = backend.fft(path)[{tenon::ellipsis, tenon::slice(1, bins + 1)}];
  const auto products = [&](const Tensor& part) {
    return backend.einsum("tiw,tjw->ijw", part, part);
  };
  return (products(backend.real(amplitude)) + products(backend.imag(amplitude))) *
         (dt / steps / trajectories);
}

/// How far from 1 the ratio of measurement to formula may be, as a mean of `samples` periodograms.
///
/// One periodogram has the relative variance (1 + 1 / correlation^2) / 2, which is 1 for a mode
/// with itself. At five standard errors, all of the comparisons below pass for over 99.9% of seeds.
/// The finite record biases the ratio by at most 1 / (rate steps dt) = 1%, and sampling by
/// (rate^2 + w^2) dt^2 / 12 < 0.4%.
double tolerance(double correlation, double samples) {
  const double variance = (1 + (1 / (correlation * correlation))) / 2;
  return (5 * std::sqrt(variance / samples)) + 0.014;
}

/// Checks each bin, and more tightly their mean.
bool agrees(const Backend& backend, const Tensor& ratio, double correlation) {
  const auto mean = backend.mean(ratio).item<double>();
  const double mean_tolerance = tolerance(correlation, trajectories * bins);
  bool close = std::abs(mean - 1) < mean_tolerance;
  for (const double error : backend.abs(ratio - 1).to_vec<double>()) {
    close = close && error < tolerance(correlation, trajectories);
  }
  std::printf("measured / formula = %.4f, expected 1 +- %.4f: %s\n", mean, mean_tolerance,
              close ? "agrees" : "DISAGREES");
  return close;
}

}  // namespace

int main() try {
  const Backend backend = tenon::Runtime().backend();
  const Tensor diffusion = backend.array({{1.0, 0.9}, {0.9, 2.0}});
  const Tensor measured = spectrum(backend, simulate(backend, diffusion));
  const Tensor w = 2 * std::numbers::pi * backend.fftfreq(steps, dt)[tenon::slice(1, bins + 1)];
  std::printf("The spectrum was computed by %s.\n", measured.backend_type().c_str());

  const auto d = [&](int i, int j) { return diffusion[{i, j}].item<double>(); };
  bool all_agree = true;
  for (int i = 0; i < modes; ++i) {
    for (int j = i; j < modes; ++j) {
      const Tensor formula = d(i, j) / (rate * rate + w * w);
      std::printf("S[%d, %d]: ", i, j);
      all_agree &=
          agrees(backend, measured[{i, j}] / formula, d(i, j) / std::sqrt(d(i, i) * d(j, j)));
    }
  }
  return all_agree ? 0 : 1;
} catch (const tenon::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
