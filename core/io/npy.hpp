// Reading the .npy format, from a file of its own or from a member of an .npz.
#pragma once

#include <optional>
#include <span>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// Bytes that are read once, from start to end.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Unknown for a pipe.
  [[nodiscard]] virtual std::optional<std::size_t> remaining() const = 0;
  /// Returns how many bytes there were, which is fewer only at the end.
  virtual std::size_t read_into(std::span<char> target) = 0;
};

/// What becomes of a bool that is neither 0 nor 1.
enum class OddBools { become_true, are_refused };

/// Takes all of `source`. Throws IoError with the cause alone.
Tensor read_npy(ByteSource& source, OddBools odd_bools);

}  // namespace tenon::core
