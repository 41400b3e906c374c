// Seeded programs of reads and overlapping writes, against the same steps on plain vectors.
#include <random>

#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

using Plain = std::vector<std::uint32_t>;

/// A tensor, and what it should hold.
struct Twin {
  Tensor tensor;
  Plain plain;
};

/// Every other element, or a run of them, forwards or backwards.
struct Window {
  std::int64_t start;
  std::int64_t step;
  std::int64_t length;

  [[nodiscard]] Tensor of(const Twin& twin) const {
    return twin.tensor[slice(start, {}, step)][slice(0, length)];
  }
  [[nodiscard]] Plain read(const Twin& twin) const {
    Plain picked(length);
    for (std::int64_t i = 0; i < length; ++i) {
      picked[i] = twin.plain[start + (i * step)];
    }
    return picked;
  }
};

class Program {
 public:
  Program(unsigned seed, std::int64_t length) : random_(seed), length_(length) {
    for (Twin& twin : twins_) {
      twin.plain.resize(2 * length);
      std::ranges::generate(twin.plain, std::ref(random_));
      twin.tensor = from_vec(twin.plain);
    }
  }

  void step() {
    Twin& target = any();
    const Twin& a = any();
    const Twin& b = any();
    switch (random_() % 5) {
      case 0:
      case 1:
        return rebind(target, a, b);
      case 2:
        return write(target, a, true);
      case 3:
        return write(target, a, false);
      default:
        std::uint32_t total = 0;
        for (const std::uint32_t value : a.plain) {
          total += value;
        }
        REQUIRE(sum(a.tensor, {}, false, uint32).item<std::uint32_t>() == total);
    }
  }

  void verify() {
    for (const Twin& twin : twins_) {
      const bool agree = twin.tensor.to_vec<std::uint32_t>() == twin.plain;
      REQUIRE(agree);
    }
  }

 private:
  Twin& any() { return twins_[random_() % twins_.size()]; }

  Window window() {
    const auto shift = static_cast<std::int64_t>(random_() % 2);
    const std::int64_t step = std::array{1, 2, -1, -2}[random_() % 4];
    return {step > 0 ? shift : (2 * length_) - 1 - shift, step, length_};
  }

  static void rebind(Twin& target, const Twin& a, const Twin& b) {
    Plain plain(a.plain.size());
    for (std::size_t i = 0; i < plain.size(); ++i) {
      plain[i] = (a.plain[i] * 3) + b.plain[i];
    }
    target = {a.tensor * 3 + b.tensor, plain};
  }

  void write(Twin& target, const Twin& source, bool adds) {
    const Window to = window();
    const Window from = window();
    const Plain given = from.read(source);
    for (std::int64_t i = 0; i < length_; ++i) {
      std::uint32_t& element = target.plain[to.start + (i * to.step)];
      element = adds ? element + (given[i] * 5) : given[i];
    }
    if (adds) {
      to.of(target) += from.of(source) * 5;
    } else {
      to.of(target).assign(from.of(source));
    }
  }

  std::mt19937 random_;
  std::int64_t length_;
  std::array<Twin, 4> twins_;
};

}  // namespace

TEST_CASE("any mix of deferred reads and overlapping writes has the values of eager work") {
  const std::string backend = GENERATE("cpu-tbb", "reference", "remote");
  const std::int64_t length = GENERATE(5, 16'411);
  Watched watched("backend: " + backend + "\nrouting: {on_fallback: error}", {"remote"});
  watched.runtime.observe({});
  for (unsigned seed = 0; seed < 8; ++seed) {
    CAPTURE(backend, length, seed);
    Program program(seed, length);
    for (int i = 0; i < 60; ++i) {
      program.step();
    }
    program.verify();
  }
}
