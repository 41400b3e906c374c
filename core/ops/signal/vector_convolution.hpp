// Some of the sums of a convolution of two vectors of one dtype.
#pragma once

#include <tenon/tensor.hpp>

namespace tenon::core {

/// Positions in the full convolution.
struct Stretch {
  std::int64_t start;
  std::int64_t count;
};

/// Sum by sum. Unless v is finite, it lies within a for all of them.
Tensor convolved_directly(const Tensor& a, const Tensor& v, Stretch kept);

/// For floats and complex numbers. Holds nothing unless the FFT is both quicker and as accurate.
Tensor convolved_by_fft(const Tensor& a, const Tensor& v, Stretch kept);

/// The Euclidean length of a float or complex vector. It bounds the sums and the FFT's error.
double vector_length(const Tensor& x);

}  // namespace tenon::core
