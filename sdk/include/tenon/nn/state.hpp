// A model's tensors by name, and changing them in place.
#pragma once

#include <tenon/export.h>

#include <string>
#include <string_view>
#include <tenon/archive.hpp>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon::nn {

/// What `save_safetensors` takes, and `Archive::load_all` gives.
using StateDict = std::vector<NamedTensor>;

/// The names that a load which was not strict passed over.
struct Unmatched {
  std::vector<std::string> missing;
  std::vector<std::string> unexpected;
};

/// Writes each tensor of `source`, converted, into the target of its name. It checks them all
/// first, so that an error changes nothing. The error lists names and shapes. It is a ShapeError if
/// some shapes differ, a DTypeError if floats meet integers or complex numbers meet real ones, and
/// otherwise, if `strict`, a ValueError for names that only one side has.
TENON_API Unmatched load_state_dict(const StateDict& targets, const StateDict& source,
                                    bool strict = true);

/// As .safetensors, which PyTorch's users can load.
TENON_API void save_state(const StateDict& state, const std::string& path);
/// `load_state_dict` from a .safetensors or .npz file.
TENON_API Unmatched load_state(const StateDict& targets, const std::string& path,
                               bool strict = true);

// These two change the tensor itself, and its gradient, for all who hold it, so that an optimiser
// and a layer go on sharing it. No other thread may be using it. Throws GradientError for the
// result of a recorded op.

/// Ties it to a backend, as `Tensor::to_backend` would.
TENON_API void convert_in_place(const Tensor& variable, std::string_view backend);
/// Gives a float or complex tensor another such type. Integers stay as they are, and complex
/// numbers stay complex, with a real type's precision.
TENON_API void convert_in_place(const Tensor& variable, DType dtype);

}  // namespace tenon::nn
