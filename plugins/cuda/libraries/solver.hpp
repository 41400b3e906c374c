// cuSOLVER on a device's stream.
#pragma once

#include <memory>

#include "gpu/device.hpp"
#include "libraries/common.hpp"

namespace tenon::cuda {

/// Workspaces come from the pool of the `device` that a call is given.
class Solver {
 public:
  static Location locate();
  Solver(const Location& location, const Stream& stream);
  ~Solver();

  /// These factor the lower triangle, and leave anything in the other.
  void cholesky(gpu::Device& device, const Factors& one) const;
  void cholesky_batch(const Factors& batch) const;

  /// LU with partial pivoting.
  void factor(gpu::Device& device, const Factors& one) const;
  /// Replaces `columns` right-hand sides by the solutions.
  void solve(gpu::Device& device, const Factors& one, void* sides, std::int64_t columns) const;

 private:
  struct State;  // Its header is slow to compile.
  std::unique_ptr<State> state_;
};

}  // namespace tenon::cuda
