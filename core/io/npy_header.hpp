// The Python dictionary at the start of an .npy file.
#pragma once

#include <string>
#include <string_view>
#include <tenon/dtype.hpp>
#include <tenon/shape.hpp>

namespace tenon::core {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  DType dtype = float64;
  bool swapped = false;  ///< The byte order is not this machine's.
  bool fortran_order = false;
  Shape shape;
};

/// Throws IoError with the cause alone; the caller names the file.
NpyHeader parse_npy_header(std::string_view dictionary);

/// All that precedes the elements of a row-major file, byte for byte as NumPy writes it.
/// Throws IoError for bfloat16.
std::string make_npy_header(DType dtype, const Shape& shape);

}  // namespace tenon::core
