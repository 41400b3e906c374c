// cpu-tbb against the reference, and against itself. `--rng-seed N` draws other cases.
#include <algorithm>

#include "cases/batches.hpp"
#include "cases/compare.hpp"
#include "support/support.hpp"

namespace tenon::check {
namespace {

using Runtimes = std::vector<std::pair<std::string, Runtime>>;
using Judge = std::string (Expectation::*)(const Outcome&) const;

void for_each_case(const std::string& suite, const Sink& sink) {
  for (const Batch& batch : batches(Catch::rngSeed())) {
    if (batch.suite == suite) {
      Random random(batch.seed);
      batch.draw(random, [&](Case example) {
        // `tenon check` would pass over a case that its batch does not list.
        REQUIRE(std::ranges::count(batch.ops, example.op()) == 1);
        sink(std::move(example));
      });
    }
  }
}

void compare(const std::string& suite, const Runtime& oracle, const Runtimes& runtimes,
             Judge judge) {
  for_each_case(suite, [&](const Case& example) {
    const Expectation expectation(example, oracle);
    for (const auto& [label, runtime] : runtimes) {
      const std::string difference = (expectation.*judge)(run(example, runtime));
      INFO("--rng-seed " << Catch::rngSeed() << ", " << label << ": " << example.describe() << ": "
                         << difference);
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

void compare_with_reference(const std::string& suite) {
  Runtimes runtimes;
  for (const std::string& isa : test::cpu_isas()) {
    runtimes.emplace_back(isa, cpu_tbb(isa, 2));
  }
  compare(suite, test::strict("reference"), runtimes, &Expectation::mismatch);
}

TEST_CASE("elementwise ops match the reference") { compare_with_reference("elementwise"); }
TEST_CASE("casts and copies match the reference") { compare_with_reference("movement"); }
TEST_CASE("fused chains match the reference") { compare_with_reference("chains"); }
TEST_CASE("reductions match the reference") { compare_with_reference("reductions"); }
TEST_CASE("scans match the reference") { compare_with_reference("scans"); }
TEST_CASE("take, put and sort match the reference") { compare_with_reference("ordering"); }
TEST_CASE("partitions and shortcuts match the reference") { compare_with_reference("selections"); }
TEST_CASE("contractions match the reference") { compare_with_reference("contractions"); }
TEST_CASE("decompositions match the reference") { compare_with_reference("decompositions"); }
TEST_CASE("convolutions match the reference") { compare_with_reference("convolutions"); }
TEST_CASE("Fourier transforms match the reference") { compare_with_reference("transforms"); }
TEST_CASE("random numbers match the reference") { compare_with_reference("generators"); }

TEST_CASE("frequencies have the reference's bits") {
  for (const std::string& isa : test::cpu_isas()) {
    for (const std::int64_t n : {1, 8, 1021}) {
      CHECK(test::identical(cpu_tbb(isa, 2).backend().fftfreq(n, 0.3),
                            test::strict("reference").backend().fftfreq(n, 0.3)));
    }
  }
}

// Where two NaNs meet, the one that survives depends on the operand order that was compiled in.
TEST_CASE("fusion changes no bit of a result, other than a NaN's sign and payload") {
  for (const std::string& isa : test::cpu_isas()) {
    const Runtime fused = cpu_tbb(isa, 2);
    Config config = fused.config();
    config.fusion = false;
    const Runtime eager(config);
    compare("rounded-chains", eager, {{isa, fused}}, &Expectation::mismatch);
    CHECK(fused.stats().backends.at("cpu-tbb").fused_ops >
          eager.stats().backends.at("cpu-tbb").fused_ops);
  }
}

TEST_CASE("the number of threads changes no bit of a result") {
  const std::string isa = test::cpu_isas().front();
  for (const char* suite : {"rounded-chains", "reductions", "scans", "contractions",
                            "decompositions", "convolutions", "transforms", "generators"}) {
    compare(suite, cpu_tbb(isa, 1),
            {{"2 threads", cpu_tbb(isa, 2)}, {"3 threads", cpu_tbb(isa, 3)}},
            &Expectation::bit_mismatch);
  }
}

}  // namespace
}  // namespace tenon::check
