// cuFFT on a device's stream, with the most recently used plans.
#pragma once

#include <list>
#include <memory>

#include "libraries/common.hpp"

namespace tenon::cuda {

/// `count` transforms of one length. Distances are in elements.
struct Transforms {
  struct Side {
    DType dtype;
    std::int64_t length;
    std::int64_t stride;    ///< Within a line.
    std::int64_t distance;  ///< From line to line.

    bool operator==(const Side&) const = default;
  };

  std::int64_t length;
  std::int64_t count;
  Side input;
  Side output;

  bool operator==(const Transforms&) const = default;
};

class Fourier {
  struct Api;

 public:
  class Plan {
   public:
    Plan(const Api& api, const Transforms& transforms);
    /// Waits for the stream, whose work may need the plan's tables.
    ~Plan();
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    [[nodiscard]] std::int64_t work_bytes() const { return static_cast<std::int64_t>(work_bytes_); }
    /// Not normalised. Both sides are aligned as complex numbers, and a transform to reals
    /// overwrites its input.
    void run(void* input, void* output, void* work, bool is_inverse) const;

   private:
    friend class Fourier;
    /// False if cuFFT has no such transform.
    bool make();

    const Api& api_;
    Transforms transforms_;
    int handle_ = 0;
    std::size_t work_bytes_ = 0;
  };

  static Location locate();
  Fourier(const Location& location, const Stream& stream);
  ~Fourier();

  /// Null if cuFFT has no such transform.
  std::shared_ptr<const Plan> plan(const Transforms& transforms);
  void forget_plans() { plans_.clear(); }

 private:
  std::unique_ptr<Api> api_;
  std::list<std::shared_ptr<const Plan>> plans_;
};

}  // namespace tenon::cuda
