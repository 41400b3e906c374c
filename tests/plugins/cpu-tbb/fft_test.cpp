#include <atomic>
#include <cmath>
#include <numbers>
#include <thread>

#include "support/support.hpp"

namespace tenon::test {
namespace {

/// The same complex numbers in any runtime. float32 holds them exactly.
Tensor signal(const Shape& shape, DType dtype) {
  Generator generator = rng(7);
  Tensor x = zeros(shape, dtype);
  real(x).assign(rand(generator, shape, float32) - 0.5);
  imag(x).assign(rand(generator, shape, float32) - 0.5);
  return x;
}

/// All four kinds. The inverse real one reads the first bins of a signal that is not Hermitian.
std::vector<Tensor> transforms(const Runtime& runtime, const Shape& shape, int axis, DType dtype) {
  const Use scope = use(runtime);
  const Tensor x = signal(shape, dtype);
  const FftOptions options{.n = shape[axis], .axis = axis, .norm = FftNorm::ortho};
  return {fft(x, options), ifft(flip(x), options), rfft(real(x).copy(), options),
          rfft(imag(x), options), irfft(x, options)};
}

/// Each instruction set agrees with `reference`, and to the bit with itself on one thread.
class Checker {
 public:
  explicit Checker(const std::vector<std::string>& isas) {
    for (const std::string& isa : isas) {
      runtimes_.emplace_back(strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}}),
                             strict("cpu-tbb", {{"isa", isa}, {"threads", "1"}}));
    }
  }

  void check(const Shape& shape, int axis) const {
    const std::vector<Tensor> expected = transforms(reference_, shape, axis, complex128);
    for (std::size_t isa = 0; isa < runtimes_.size(); ++isa) {
      for (const DType dtype : {complex64, complex128}) {
        const auto shared = transforms(runtimes_[isa].first, shape, axis, dtype);
        const auto alone = transforms(runtimes_[isa].second, shape, axis, dtype);
        for (std::size_t kind = 0; kind < expected.size(); ++kind) {
          CAPTURE(shape, axis, isa, dtype, kind);
          // The bins are about 0.4 in size, so this is a few ulps.
          CHECK(max_difference(shared[kind], expected[kind]) < (dtype == complex64 ? 1e-6 : 2e-15));
          CHECK(identical(shared[kind], alone[kind]));
        }
      }
    }
  }

 private:
  Runtime reference_ = strict("reference");
  std::vector<std::pair<Runtime, Runtime>> runtimes_;
};

TEST_CASE("fft: every radix and Bluestein's algorithm are right in whole and partial tiles") {
  const Checker checker(cpu_isas());
  for (const int n : {1, 2, 3, 4, 5, 6, 7, 8, 16, 30, 45, 49, 64, 101, 131, 143, 262, 1024}) {
    checker.check({9, n}, 1);
    checker.check({n, n < 200 ? 37 : 9}, 0);
  }
}

TEST_CASE("fft: a lone line is right whether it is split or convolved") {
  const Checker checker(cpu_isas());
  for (const int n : {30, 128, 129, 131, 258, 262, 309, 393, 720, 1000, 1001, 2048}) {
    checker.check({n}, 0);
    checker.check({n, 2}, 0);
  }
}

TEST_CASE("fft: a tile is right when its lines lie in several runs") {
  const Checker checker(cpu_isas());
  checker.check({5, 12, 7}, 1);
  checker.check({3, 16, 21}, 1);
}

TEST_CASE("fft: several axes give the bits of one after another, and leave the input") {
  const Use scope = use(strict("cpu-tbb"));
  const Tensor x = signal({12, 20, 15}, complex128);
  CHECK(identical(fftn(x), fft(fft(fft(x), {.axis = 1}), {.axis = 0})));
  CHECK(identical(irfftn(x), irfft(ifft(ifft(x, {.axis = 0}), {.axis = 1}))));
  CHECK(identical(x, signal({12, 20, 15}, complex128)));
}

TEST_CASE("fft: long lines are right when threads share them") {
  const Checker checker({"auto"});
  for (const int n : {50001, 40009, 140000}) {
    checker.check({n}, 0);
  }
  checker.check({3, 4200, 6}, 1);
}

TEST_CASE("fft: a batch too large for the cache gives each line the bits that it gets alone") {
  const std::int64_t n = GENERATE(512, 1000);
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(n, isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}}));
    const Tensor line = signal({n}, complex128);
    const Tensor spectra = fft(broadcast_to(line, {800'000 / n, n}));
    CHECK(all(spectra == fft(line)).item<bool>());
  }
}

TEST_CASE("fft: an impulse gives the roots of unity to a few ulps") {
  const std::int64_t n = GENERATE(1000, 1 << 21);
  const Use scope = use(strict("cpu-tbb"));
  const std::int64_t place = 777;
  const Tensor x = zeros({n}, complex128);
  x.set({place}, 1);
  const auto bins = fft(x).to_vec<std::complex<double>>();
  long double worst = 0;
  for (std::int64_t k = 0; k < n; k += 1 + (n / 4099)) {
    const long double angle = -2 * std::numbers::pi_v<long double> * (k * place % n) / n;
    worst = std::max(worst, std::abs(std::complex<long double>(bins[k]) - std::polar(1.0L, angle)));
  }
  CHECK(worst < 1e-15);
}

TEST_CASE("fft: in place it gives the same bits") {
  const Shape shape = GENERATE(Shape{30, 37}, Shape{131, 9}, Shape{1000}, Shape{1009, 2});
  const Use scope = use(strict("cpu-tbb"));
  const Tensor x = signal(shape, complex128);
  const Tensor expected = fft(x, {.axis = 0});
  fft(x, {.axis = 0}, x);
  CHECK(identical(x, expected));
}

TEST_CASE("fft: a NaN spoils its own line alone") {
  const Use scope = use(strict("cpu-tbb"));
  const Tensor x = real(signal({9, GENERATE(15, 16)}, complex128)).copy();
  const Tensor clean = rfft(x);
  x.set({0, 3}, std::nan(""));
  const Tensor spoiled = rfft(x);
  CHECK(all(isnan(spoiled[0])).item<bool>());
  CHECK(identical(spoiled[slice(1, 9)], clean[slice(1, 9)]));
}

TEST_CASE("fft: threads share plans while those are evicted") {
  const Runtime runtime = strict("cpu-tbb");
  std::atomic<int> wrong{0};
  const auto work = [&] {
    const Use scope = use(runtime);
    for (std::int64_t n = 2; n < 200; ++n) {
      const Tensor expected = zeros({n});
      expected.set({0}, n);
      wrong += max_difference(fft(ones({n}, complex128)), expected) < 1e-12 ? 0 : 1;
      if (n % 90 == 0) {
        runtime.empty_cache();
      }
    }
  };
  {
    const std::jthread first(work);
    const std::jthread second(work);
    const std::jthread third(work);
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace tenon::test
