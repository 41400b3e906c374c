// The trajectories of ensemble.cpp, divided among the ranks of an MPI job. Each runs for several
// records of 2,048 steps, with a checkpoint after each record. If the checkpoint exists, the run
// goes on from there, on any number of ranks.
// Usage: mpirun ensemble_mpi [CHECKPOINT] [TRAJECTORIES] [RECORDS]
//
// The exit status says whether the measured spectrum agrees with S(w) = D / (rate^2 + w^2).
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <numbers>
#include <string>
#include <tenon/mpi.hpp>
#include <tenon/tenon.hpp>
#include <vector>

namespace {

using tenon::Tensor;
using tenon::mpi::Communicator;

constexpr std::uint64_t seed = 2024;
constexpr std::int64_t modes = 2;
constexpr std::int64_t steps = 2048;
constexpr std::int64_t bins = 64;
constexpr std::int64_t batch_size = 256;     // Trajectories whose paths are in memory at once.
constexpr std::int64_t steps_per_draw = 32;  // So few that the noise stays in the cache.
constexpr double dt = 0.05;
constexpr double rate = 1;

Tensor diffusion() { return tenon::array({{1.0, 0.9}, {0.9, 2.0}}); }

/// Stationary values. Axes: trajectory, time, mode.
Tensor noise(std::span<tenon::Generator> generators, std::int64_t count) {
  const Tensor normals = tenon::randn(generators, {std::ssize(generators), count, modes});
  return tenon::einsum("tsm,km->tsk", {normals, tenon::cholesky(diffusion() / (2 * rate))});
}

/// Moves `x` on by a record, and returns its periodograms. Axes: trajectory, mode, mode, bin.
Tensor run_record(std::span<tenon::Generator> generators, const Tensor& x) {
  const double decay = std::exp(-rate * dt);
  const Tensor path = tenon::empty({steps, x.size(0), modes});
  Tensor now = x;
  for (std::int64_t step = 0; step < steps;) {
    const Tensor kicks = std::sqrt(1 - (decay * decay)) * noise(generators, steps_per_draw);
    for (const Tensor& kick : tenon::unstack(kicks, 1)) {
      now = decay * now + kick;
      path[step++].assign(now);
    }
  }
  x.assign(now);
  const Tensor amplitude = tenon::rfft(path, {.axis = 0})[tenon::slice(1, bins + 1)];
  return tenon::real(tenon::einsum("wti,wtj->tijw", {amplitude, tenon::conj(amplitude)})) *
         (dt / steps);
}

struct Ensemble {
  Communicator comm;
  std::int64_t trajectories = 0;
  // This rank's part. Trajectory i has generator i, whatever the number of ranks.
  std::vector<tenon::Generator> generators = comm.spawn_rngs(seed, trajectories);
  Tensor x = noise(generators, 1)[{tenon::slice(), 0}];
  // The same on every rank: the periodograms' mean and variance, each summed over the records.
  std::int64_t records = 0;
  Tensor means = tenon::zeros({modes, modes, bins});
  Tensor variances = tenon::zeros({modes, modes, bins});

  void advance() {
    const std::int64_t count = std::ssize(generators);
    const Tensor periodograms = tenon::empty({count, modes, modes, bins});
    for (std::int64_t first = 0; first < count; first += batch_size) {
      const tenon::Shard batch{first, std::min(batch_size, count - first)};
      const std::span theirs = std::span(generators).subspan(first, batch.count);
      periodograms[batch.slice()].assign(run_record(theirs, x[batch.slice()]));
    }
    means += comm.mean(periodograms, 0);
    variances += comm.var(periodograms, 0, false, 1);
    ++records;
  }

  /// Rank 0 alone touches the file. Every generator has drawn as much as its first.
  void save(const std::string& path) const {
    const Tensor all = comm.gather(x);
    comm.together([&] {
      if (comm.rank() == 0) {
        const Tensor progress =
            tenon::array({records, generators[0].state().position}, tenon::int64);
        tenon::save_safetensors(
            path, {{"x", all}, {"means", means}, {"variances", variances}, {"progress", progress}});
      }
    });
  }

  void resume(const std::string& path) {
    std::optional<tenon::Archive> file;
    comm.together([&] {
      if (comm.rank() == 0 && std::filesystem::exists(path)) {
        file.emplace(path);
        if (file->load("x").shape() != tenon::Shape{trajectories, modes}) {
          throw tenon::ValueError(path + " is for another number of trajectories");
        }
      }
    });
    if (comm.broadcast(tenon::array(file.has_value())).item<bool>()) {
      const auto saved = [&](const char* name) { return file ? file->load(name) : Tensor(); };
      x = comm.scatter(saved("x"));
      means = comm.broadcast(saved("means"));
      variances = comm.broadcast(saved("variances"));
      const Tensor progress = comm.broadcast(saved("progress"));
      records = progress[0].item<std::int64_t>();
      const auto position = progress[1].item<std::uint64_t>();
      for (tenon::Generator& generator : generators) {
        generator.advance(position - generator.state().position);
      }
    }
  }

  /// The largest error, as a part of five standard errors and the 1.4% bias of a finite record.
  [[nodiscard]] double misfit() const {
    const Tensor w = 2 * std::numbers::pi * tenon::fftfreq(steps, dt)[tenon::slice(1, bins + 1)];
    const Tensor formula = tenon::expand_dims(diffusion(), -1) / (rate * rate + w * w);
    // A periodogram deviates by at least its mean, which a small sample may not show.
    const Tensor spread = tenon::maximum(variances, records * formula * formula);
    const Tensor allowed = 5 * tenon::sqrt(spread / trajectories) / records + 0.014 * formula;
    return tenon::max(tenon::abs(means / records - formula) / allowed).item<double>();
  }
};

}  // namespace

int main(int argc, char** argv) try {
  const Communicator comm = tenon::mpi::init();
  const std::string checkpoint = argc > 1 ? argv[1] : "ensemble.safetensors";
  const std::int64_t trajectories = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 4096;
  const std::int64_t records = argc > 3 ? std::strtol(argv[3], nullptr, 10) : 4;
  if (trajectories < 2 || records < 1) {
    throw tenon::ValueError("usage: ensemble_mpi [CHECKPOINT] [TRAJECTORIES >= 2] [RECORDS >= 1]");
  }

  Ensemble ensemble{comm, trajectories};
  ensemble.resume(checkpoint);
  while (ensemble.records < records) {
    ensemble.advance();
    ensemble.save(checkpoint);
    if (comm.rank() == 0) {
      std::cout << "record " << ensemble.records << " of " << records << '\n' << std::flush;
    }
  }

  const double misfit = ensemble.misfit();
  const std::string backend = ensemble.means.backend_type();
  if (comm.rank() == 0) {
    std::cout << "The spectrum, from " << comm.size() << " rank(s) on " << backend
              << (misfit < 1 ? ", agrees" : ", DISAGREES") << ": its largest error is " << misfit
              << " of the tolerance.\n";
  }
  return misfit < 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << std::string(error.what()) + '\n';
  return 1;
}
