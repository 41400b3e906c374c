// cpu-tbb against the reference, and against itself. `--rng-seed N` draws other cases.
#include "cases/compare.hpp"
#include "support/support.hpp"

namespace tenon::check {
namespace {

using Runtimes = std::vector<std::pair<std::string, Runtime>>;
using Judge = std::string (Expectation::*)(const Outcome&) const;

void compare(Suite suite, const Runtime& oracle, const Runtimes& runtimes, Judge judge) {
  Random random(Catch::rngSeed());
  suite(random, [&](const Case& example) {
    const Expectation expectation(example, oracle);
    for (const auto& [label, runtime] : runtimes) {
      const std::string difference = (expectation.*judge)(run(example, runtime));
      INFO("--rng-seed " << Catch::rngSeed() << ", " << label << ": " << difference);
      CHECK(difference.empty());
    }
  });
  for (const auto& [label, runtime] : runtimes) {
    const Stats stats = runtime.stats();
    CHECK(stats.backends.at("cpu-tbb").calls > 0);
    CHECK(stats.backends.at("reference").calls == 0);
  }
}

Runtime cpu_tbb(const std::string& isa, int threads) {
  return test::strict("cpu-tbb", {{"isa", isa}, {"threads", std::to_string(threads)}});
}

void compare_with_reference(Suite suite) {
  Runtimes runtimes;
  for (const std::string& isa : test::cpu_isas()) {
    runtimes.emplace_back(isa, cpu_tbb(isa, 2));
  }
  compare(suite, test::strict("reference"), runtimes, &Expectation::mismatch);
}

TEST_CASE("elementwise ops match the reference") { compare_with_reference(elementwise_cases); }
TEST_CASE("casts and copies match the reference") { compare_with_reference(movement_cases); }
TEST_CASE("fused chains match the reference") { compare_with_reference(exact_chain_cases); }
TEST_CASE("reductions match the reference") { compare_with_reference(reduction_cases); }
TEST_CASE("scans match the reference") { compare_with_reference(scan_cases); }
TEST_CASE("take, put and sort match the reference") { compare_with_reference(ordering_cases); }
TEST_CASE("contractions match the reference") { compare_with_reference(contraction_cases); }
TEST_CASE("decompositions match the reference") { compare_with_reference(decomposition_cases); }
TEST_CASE("Fourier transforms match the reference") { compare_with_reference(fft_cases); }
TEST_CASE("random numbers match the reference") { compare_with_reference(generator_cases); }

// Where two NaNs meet, the one that survives depends on the operand order that was compiled in.
TEST_CASE("fusion changes no bit of a result, other than a NaN's sign and payload") {
  for (const std::string& isa : test::cpu_isas()) {
    const Runtime fused = cpu_tbb(isa, 2);
    Config config = fused.config();
    config.fusion = false;
    const Runtime eager(config);
    compare(rounded_chain_cases, eager, {{isa, fused}}, &Expectation::mismatch);
    CHECK(fused.stats().backends.at("cpu-tbb").fused_ops >
          eager.stats().backends.at("cpu-tbb").fused_ops);
  }
}

TEST_CASE("the number of threads changes no bit of a result") {
  const std::string isa = test::cpu_isas().front();
  for (const Suite suite : {rounded_chain_cases, reduction_cases, scan_cases, contraction_cases,
                            decomposition_cases, fft_cases, generator_cases}) {
    compare(suite, cpu_tbb(isa, 1),
            {{"2 threads", cpu_tbb(isa, 2)}, {"3 threads", cpu_tbb(isa, 3)}},
            &Expectation::bit_mismatch);
  }
}

}  // namespace
}  // namespace tenon::check
