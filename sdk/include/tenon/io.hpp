// NumPy's .npy files. Errors are IoError, and name the file and the cause.
#pragma once

#include <tenon/export.h>

#include <string>
#include <tenon/tensor.hpp>

namespace tenon {

/// Reads format versions 1 to 3, in either order and byte order.
TENON_API Tensor load(const std::string& path);

/// The file appears whole or not at all; an older one is left alone if writing fails.
/// A name that ends in .npz or .safetensors is refused: those are in archive.hpp.
TENON_API void save(const std::string& path, const Tensor& tensor);

}  // namespace tenon
