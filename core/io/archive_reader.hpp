// What the formats of named tensors share.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tenon/archive.hpp>
#include <vector>

#include "platform/input_file.hpp"

namespace tenon::core {

/// In bytes, of a .safetensors header or a zip directory. It is the safetensors package's limit.
inline constexpr std::uint64_t largest_index = 100'000'000;

/// Throws IoError if it is larger than that.
void check_index_size(std::string_view what, std::uint64_t bytes);

/// Throws IoError for more tensors, or more keys of metadata, than a file may have.
void check_entry_count(std::string_view what, std::size_t count);

/// An opened file whose index has been checked. Errors are IoError with the cause alone.
class ArchiveReader {
 public:
  virtual ~ArchiveReader() = default;
  [[nodiscard]] virtual Tensor load(std::size_t position) const = 0;

  std::vector<std::string> names;
  std::map<std::string, std::size_t, std::less<>> positions;  ///< In `names`.
  Metadata metadata;

 protected:
  /// Throws if it is there already.
  void add_name(const std::string& name);
};

using OwnedFile = std::unique_ptr<const platform::InputFile>;

std::shared_ptr<ArchiveReader> open_npz(OwnedFile file);
std::shared_ptr<ArchiveReader> open_safetensors(OwnedFile file, const ArchiveOptions& options);

/// These throw if the file ends too soon.
void read_exactly(const platform::InputFile& file, std::uint64_t offset, std::span<char> target);
std::string read_exactly(const platform::InputFile& file, std::uint64_t offset, std::size_t count);

/// Before saving: the names are UTF-8, all differ, and are not too many.
void check_names(const std::vector<NamedTensor>& tensors);

/// Numbers of up to 8 bytes, least significant first.
std::uint64_t from_little_endian(std::string_view bytes);
std::string to_little_endian(std::uint64_t value, std::size_t width);

}  // namespace tenon::core
