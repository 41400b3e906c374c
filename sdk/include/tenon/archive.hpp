// Files of named tensors: .npz and .safetensors. Errors are IoError, and name the file and the
// cause. docs/files.md has the limits.
#pragma once

#include <tenon/export.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

namespace core {
class ArchiveReader;
}

struct NamedTensor {
  std::string name;  ///< UTF-8.
  Tensor tensor;
};

using Metadata = std::map<std::string, std::string>;

struct ArchiveOptions {
  /// Whether large .safetensors tensors are mapped, and read from the disk as they are used. Turn
  /// it off if another program may overwrite or shorten the file while they live.
  bool mapped = true;
  Spare spare = {};
};

/// An open .npz or .safetensors file, which its content tells apart. Opening reads only the index.
/// Copies share the file, and any threads may use them.
class TENON_API Archive {
 public:
  explicit Archive(const std::string& path, const ArchiveOptions& options = {});
  // No moves, so that there is no empty state.
  Archive(const Archive&) = default;
  Archive& operator=(const Archive&) = default;
  ~Archive() = default;

  /// In the index's order.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool contains(std::string_view name) const;
  /// Empty for .npz.
  [[nodiscard]] Metadata metadata() const;

  /// A new, writable tensor, which may outlive this. Writes never reach the file or another load.
  [[nodiscard]] Tensor load(std::string_view name) const;
  /// The only tensor. An error, which lists the names, if there are more or fewer.
  [[nodiscard]] Tensor load() const;
  [[nodiscard]] std::vector<NamedTensor> load_all() const;

 private:
  std::string path_;
  std::shared_ptr<const core::ArchiveReader> reader_;
};

enum class Compression { none, deflate };

// As with `save`, the file appears whole or not at all. It may replace one that is still mapped.

/// As NumPy's `savez` or `savez_compressed`. The format has no bfloat16.
TENON_API void save_npz(const std::string& path, const std::vector<NamedTensor>& tensors,
                        Compression compression = Compression::none);

/// The format has no complex128.
TENON_API void save_safetensors(const std::string& path, const std::vector<NamedTensor>& tensors,
                                const Metadata& metadata = {});

}  // namespace tenon
