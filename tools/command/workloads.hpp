// What `tenon bench` times. tools/peers has the same workloads in Python.
#pragma once

#include <string>
#include <tenon/random.hpp>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon::command {

/// An input of standard normals, or of positive definite matrices made from them.
struct InputSpec {
  DType dtype = float64;
  Shape shape;
  bool positive_definite = false;
};

struct Operands {
  Tensor a;
  Tensor b;
  Generator generator;
};

struct Workload {
  std::string name;
  std::string formula;
  std::vector<InputSpec> inputs;
  Tensor (*run)(Operands&);
};

std::vector<Workload> all_workloads();

/// Seeded, and already computed.
Operands make_operands(const Workload& workload);

}  // namespace tenon::command
