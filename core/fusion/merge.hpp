// Joins a step with the programs of its deferred operands.
#pragma once

#include <mutex>

#include "fusion/deferred.hpp"
#include "fusion/map_job.hpp"
#include "fusion/step.hpp"

namespace tenon::core {

/// The step alone, reading each operand from its storage.
Program plain_program(const Request& request, const Step& step, DType dtype);

// A waiting program keeps its inputs alive, where eager work would have let them go.

/// Whether the inputs that only it refers to are too many bytes.
bool retains_too_much(const Program& program);
/// Whether it reads a small part of a large storage.
bool reads_a_sliver(const Program& program);

/// While this lives, nobody can change what its program reads on the operands' behalf.
class Merge {
 public:
  /// Computes the operands that cannot or should not join, so that `device` takes the program.
  Merge(const Request& request, const Step& step, DType dtype, const Sink& sink, Device& device);

  /// For a step with no deferred operand.
  explicit Merge(Program&& plain) : program(std::move(plain)) {}

  Program program;
  std::vector<std::weak_ptr<Deferred>> parts;

 private:
  SmallVector<std::unique_lock<std::mutex>, 3> locks_;
};

}  // namespace tenon::core
