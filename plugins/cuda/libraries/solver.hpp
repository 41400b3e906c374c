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

  /// QR: leaves r above the reflectors, and a weight for each of those.
  void reflect(gpu::Device& device, const Rectangle& a, void* weights) const;
  /// Replaces `count` reflectors, and the columns after them, by q.
  void form_q(gpu::Device& device, const Rectangle& q, const void* weights,
              std::int64_t count) const;

  /// These three destroy the matrices. Here a batch lies end to end, its lower triangles are read,
  /// and the vectors take its place.
  void eigh(gpu::Device& device, const Factors& batch, void* values, bool wants_vectors) const;
  /// The values are complex. The vectors have the matrix's type, and may be null.
  void eig(gpu::Device& device, const Factors& one, void* values, void* vectors) const;
  /// `a` is not wide. `u` has its shape or is square, and it and `vh` may both be null.
  void svd(gpu::Device& device, const Rectangle& a, void* values, const Rectangle& u, void* vh,
           void* info) const;

 private:
  struct State;  // Its header is slow to compile.
  std::unique_ptr<State> state_;
};

}  // namespace tenon::cuda
