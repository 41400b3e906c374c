// The files that `tenon eval` names: FILE, or FILE:KEY for one tensor of several.
#pragma once

#include <optional>
#include <string>
#include <tenon/tensor.hpp>

namespace tenon::command {

struct TensorFile {
  std::string path;
  std::optional<std::string> key;
};

/// An archive needs no key if it holds one tensor.
Tensor load_input(const std::string& argument);

/// Throws UsageError, so that it comes before any work.
TensorFile parse_output(const std::string& argument, bool compress);

/// The name's ending picks the format. With a key, an archive keeps its other tensors.
void save_output(const TensorFile& file, const Tensor& tensor, bool compress);

}  // namespace tenon::command
