// Random programs, each with one fault at a random plugin call, in step with `reference`.
#include <random>

#include "doubles/posing.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

enum class Action {
  fuse,
  multiply,
  reduce,
  join,
  factor,
  look_up,
  overwrite,
  overwrite_part,
  poke,
  change_memory,
  read,
  read_sliver,
  synchronize,
  // These three read what they replace.
  update,
  update_part,
  scatter,
};

struct Step {
  Action action;
  std::size_t a;
  std::size_t b;
  std::size_t result;
  const char* place;
};

/// A program's tensors. The first is the caller's memory. All arithmetic on them is exact.
struct World {
  World(Runtime where, bool has_places, bool is_wide)
      : runtime(std::move(where)), moves(has_places) {
    const auto scope = use(runtime);
    pool = {asarray(memory.data(), {4, 4}), counting({4, 4}), counting({4, 4}), counting({4, 4})};
    if (is_wide) {
      pool.back() = from_vec(Doubles(4 * 2100, 1), {2100, 4})[slice(8, 12)];
    }
  }

  /// Returns what the step has seen.
  Doubles take(const Step& step) {
    const auto scope = use(runtime);
    const auto place = use(moves ? step.place : "reference");
    Tensor a = pool[step.a];
    const Tensor b = pool[step.b];
    if (step.action >= Action::overwrite) {
      return write_or_read(step.action, a, b);
    }
    pool[step.result] = compute(step.action, a, b);
    return {};
  }

  static Tensor compute(Action action, const Tensor& a, const Tensor& b) {
    switch (action) {
      case Action::fuse:
        return abs(a - transpose(b)) * 2 + 1;
      case Action::multiply:
        return matmul(a, flip(eye(4), 0));
      case Action::reduce:
        return cumsum(a, 0) - max(b, 1);
      case Action::join:
        return concatenate({a[slice(2, {})], b[slice(0, 2)]});
      case Action::factor:
        return solve(eye(4) * 2, a);
      default:
        return tenon::take(a, argsort(b[0]), 0);
    }
  }

  Doubles write_or_read(Action action, Tensor& a, const Tensor& b) {
    if (action == Action::overwrite) {
      a.assign(b * 3);
    } else if (action == Action::overwrite_part) {
      a[{slice(), slice({}, {}, 2)}].assign(b[{slice(), slice(1, 3)}]);
    } else if (action == Action::poke) {
      poke(a, 0, 11);
    } else if (action == Action::change_memory) {
      memory[5] += 1;
    } else if (action == Action::synchronize) {
      a.synchronize();
    } else if (action == Action::update) {
      a -= b;
    } else if (action == Action::update_part) {
      a[slice(1, {})] += b[0];
    } else if (action == Action::scatter) {
      put(a, array({2, 2}), 1, 0, true);
    } else {
      return values(action == Action::read ? a : a[3]);
    }
    return {};
  }

  Runtime runtime;
  bool moves;
  Doubles memory = Doubles(16, 1);
  std::vector<Tensor> pool;
};

std::vector<Step> draw_program(std::mt19937& random) {
  constexpr std::array places{"auto", "auto", "gpu", "gpu", "gpu", "gpu:1", "flaky-cpu"};
  std::vector<Step> steps;
  steps.reserve(12);
  for (int n = 0; n < 8; ++n) {
    steps.push_back({static_cast<Action>(random() % (static_cast<int>(Action::scatter) + 1)),
                     random() % 4, random() % 4, 1 + (random() % 3),
                     places[random() % places.size()]});
  }
  steps.front().action = Action::fuse;
  steps.front().place = "gpu";
  for (std::size_t n = 0; n < 4; ++n) {
    steps.push_back({Action::read, n, n, n, "auto"});
  }
  return steps;
}

/// Counts the poses' calls, and makes one of them fail.
struct Saboteur {
  explicit Saboteur(Stage& stage) : poses(stage.poses) {
    for (Pose& pose : poses) {
      pose.trouble = [this](Site site) { return meet(site); };
    }
  }
  ~Saboteur() {
    for (Pose& pose : poses) {
      pose.trouble = {};
    }
  }

  tenon_status meet(Site site) {
    if (calls++ != victim) {
      return TENON_OK;
    }
    has_struck = true;
    const bool is_kernel = site == Site::kernel && status != TENON_DECLINED;
    // The faults for which docs/routing.md allows an error.
    excuses_errors = status == TENON_DEVICE_LOST || status == fails_late ||
                     site == Site::synchronisation || (is_kernel && action >= Action::update);
    return status;
  }

  std::vector<Pose>& poses;
  std::size_t calls = 0;
  std::size_t victim = SIZE_MAX;
  tenon_status status = TENON_OK;
  Action action = Action::read;
  bool has_struck = false;
  bool excuses_errors = false;
};

/// Empty if every step gave the reference's value or an error that may be given.
std::string run_in_step(const std::vector<Step>& steps, World& tested, World& expected,
                        Saboteur& saboteur, bool& saw_error) {
  const bool is_strict = tested.runtime.config().on_fallback == FallbackPolicy::error;
  for (const Step& step : steps) {
    saboteur.action = step.action;
    const Result<Doubles> seen = attempt([&] { return tested.take(step); });
    if (seen) {
      if (seen.value() != expected.take(step) || tested.memory != expected.memory) {
        return "a wrong value at step " + std::to_string(&step - steps.data());
      }
      continue;
    }
    const ErrorKind kind = seen.error().kind();
    const bool is_documented = kind == ErrorKind::plugin || kind == ErrorKind::device_lost ||
                               kind == ErrorKind::out_of_memory;
    if (!is_documented || !(saboteur.excuses_errors || (is_strict && saboteur.has_struck))) {
      return seen.error().what();
    }
    saw_error = true;
    if (step.a == 0) {
      // A write to the caller's memory that has thrown may have left anything there.
      std::ranges::copy(expected.memory, tested.memory.begin());
    }
  }
  return {};
}

std::string run_program(Stage& stage, const Runtime& reference, unsigned seed, bool& saw_error) {
  std::mt19937 random(seed);
  const std::vector<Step> steps = draw_program(random);
  const bool is_wide = random() % 8 == 0;
  Saboteur saboteur(stage);
  for (World rehearsal(stage.runtime, true, is_wide); const Step& step : steps) {
    rehearsal.take(step);
  }
  constexpr std::array<tenon_status, 6> statuses{TENON_FAILED,   TENON_FAILED,
                                                 fails_late,     TENON_DEVICE_LOST,
                                                 TENON_DECLINED, TENON_OUT_OF_MEMORY};
  saboteur.victim = random() % std::max<std::size_t>(std::exchange(saboteur.calls, 0), 1);
  saboteur.status = statuses[random() % statuses.size()];
  World tested(stage.runtime, true, is_wide);
  World expected(reference, false, is_wide);
  const std::string problem = run_in_step(steps, tested, expected, saboteur, saw_error);
  return problem.empty() && !saboteur.has_struck ? "no fault was injected" : problem;
}

}  // namespace

TEST_CASE("after any one fault, a program gets the reference's values or a documented error") {
  const auto [policy, gpu, first_seed] = GENERATE(table<std::string, Pose, unsigned>({
      {"allow", {}, 0},
      {"allow", {.lacks = {TENON_SLOT_SCAN}, .capacity = 4 * 128}, 2500},
      {"allow", {.declares = R"("strided": false, "alignment": 64)"}, 5000},
      {"error", {}, 7500},
  }));
  const std::string yaml = "routing: {small_tensor_threshold: 8, large_tensor_threshold: 16, " +
                           ("fallback_backends: [flaky-cpu, cpu], on_fallback: " + policy + "}");
  const Runtime reference = strict("reference");
  std::optional<Stage> stage;
  int with_errors = 0;
  for (unsigned seed = first_seed; seed < first_seed + 2500; ++seed) {
    if (!stage) {
      stage.emplace(yaml, std::vector<Pose>{gpu, {.name = "flaky-cpu", .has_own_memory = false}});
    }
    CAPTURE(seed);
    bool saw_error = false;
    REQUIRE(run_program(*stage, reference, seed, saw_error) == "");
    REQUIRE(stage->gpu.bytes_in_use == 0);
    with_errors += saw_error ? 1 : 0;
    if (std::ranges::any_of(stage->poses, &Pose::is_lost)) {
      stage.reset();
    } else {
      (void)attempt([&] { stage->runtime.synchronize(); });  // Forgets a late failure.
    }
  }
  CHECK(with_errors > 0);
  CHECK(with_errors < (policy == "allow" ? 750 : 2500));
}
