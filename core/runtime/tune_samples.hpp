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
  /// Of side * side elements, in the current runtime. Its operands start on the host.
  Sample make(Family family, DType dtype, std::int64_t side);

 private:
  Tensor values(const Shape& shape, DType dtype);
  Tensor positive_definite(std::int64_t side, DType dtype);

  // Uniform in [0, 1), and grown at need.
  std::vector<float> singles_;
  std::vector<double> doubles_;
};

}  // namespace tenon::core
