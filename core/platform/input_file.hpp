// A regular file that is read, or mapped, at any position.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

namespace tenon::platform {

/// Any threads may use it at once. It stays the same file if another takes its name. Failures are
/// std::system_error.
class InputFile {
 public:
  /// Does not wait for a pipe's writer.
  explicit InputFile(const std::filesystem::path& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// False for a pipe, a device or a directory, with which nothing else here works.
  [[nodiscard]] bool is_regular() const { return is_regular_; }
  /// As it was when opened.
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Fills some of `target`, and returns how much: 0 at the end of the file.
  [[nodiscard]] std::size_t read_some(std::uint64_t offset, std::span<char> target) const;

  /// The bytes as writable memory whose changes stay private, and which may outlive this. Its
  /// address is aligned as `offset` is. Null if the system cannot map them.
  [[nodiscard]] std::shared_ptr<char> map(std::uint64_t offset, std::size_t bytes) const;

 private:
  std::intptr_t handle_;
  bool is_regular_ = false;
  std::uint64_t size_ = 0;
};

}  // namespace tenon::platform
