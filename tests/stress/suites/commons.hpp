// Tensors that threads share, and the work that they do on them. Each piece of work knows its
// result from a formula, and throws if it gets another.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <random>
#include <tenon/tenon.hpp>

namespace tenon::test {

class Commons {
 public:
  static constexpr int workers = 8;

  /// In the default runtime, which has cpu-tbb and the double `remote`.
  Commons();

  /// One piece of work on one device, both chosen by `dice`.
  void work(int worker, std::minstd_rand& dice);
  /// While nobody works: checks the gradient that all have added to, and frees what varies in size.
  void settle();

 private:
  /// A deferred tensor, which any thread may be the first to read or the last to hold.
  struct Note {
    Tensor tensor;
    double value = 0;
  };
  /// Each worker adds to a row of its own.
  struct Ledger {
    Tensor rows = zeros({workers, 10'000});
    std::array<double, workers> totals{};
  };

  void leave_note(int number);
  void read_note(int number);
  void add_to_ledger(int worker, int number);
  void read_views(int number) const;
  void multiply(int number) const;
  void transform(int number) const;
  void draw(int number);
  void differentiate(int number);
  void decompose(int number) const;
  static void compute_small(int number);
  static void manage(int number);

  Tensor ramp_;
  Tensor matrix_;
  Tensor normals_;
  Tensor weights_;
  std::atomic<std::int64_t> passes_ = 0;
  Generator generator_ = rng(2);

  std::mutex mutex_;  ///< For the handles below, and not for their values.
  std::array<Note, 3> notes_;
  std::shared_ptr<Ledger> ledger_ = std::make_shared<Ledger>();
};

}  // namespace tenon::test
