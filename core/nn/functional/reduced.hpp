#pragma once

#include <tenon/nn/losses.hpp>
#include <tenon/reductions.hpp>

namespace tenon::nn {

inline Tensor reduced(const Tensor& losses, Reduction reduction) {
  if (reduction == Reduction::none) {
    return losses;
  }
  return reduction == Reduction::mean ? mean(losses) : sum(losses);
}

}  // namespace tenon::nn
