// The call that stands for each family of ops when a machine is measured.
#pragma once

#include <functional>
#include <tenon/tensor.hpp>
#include <vector>

#include "routing/load.hpp"

namespace tenon::core {

struct Sample {
  std::int64_t work;
  std::function<void()> call;
};

class Samples {
 public:
  /// In the current runtime, with operands that start on the host. For matrices, `elements` is
  /// square.
  Sample make(Family family, DType dtype, std::int64_t elements);

 private:
  Tensor values(const Shape& shape, DType dtype);
  Tensor positive_definite(std::int64_t side, DType dtype);

  // Uniform in [0, 1), and grown at need.
  std::vector<float> singles_;
  std::vector<double> doubles_;
};

}  // namespace tenon::core
