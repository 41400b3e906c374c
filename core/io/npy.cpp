#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <tenon/creation.hpp>
#include <tenon/error.hpp>
#include <tenon/io.hpp>

#include "io/npy_header.hpp"
#include "platform/atomic_file.hpp"
#include "platform/files.hpp"

namespace tenon {
namespace {

using core::NpyHeader;

/// A file or a pipe, read once from start to end.
class Input {
 public:
  explicit Input(const std::string& path) : file_(platform::open_to_read(path)) {
    const int error = errno;
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
      throw IoError("expected an .npy file, got a directory");
    }
    if (!file_) {
      throw std::system_error(error, std::generic_category());
    }
    if (std::filesystem::is_regular_file(path)) {
      size_ = std::filesystem::file_size(path);
    }
  }

  /// Unknown for a pipe.
  [[nodiscard]] std::optional<std::size_t> remaining() const {
    return size_ && *size_ >= position_ ? std::optional(*size_ - position_) : std::nullopt;
  }

  /// Returns how many bytes there were.
  std::size_t read_into(char* target, std::size_t count) {
    const std::size_t got = count == 0 ? 0 : std::fread(target, 1, count, file_.get());
    if (std::ferror(file_.get()) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
    position_ += got;
    return got;
  }

  /// Up to `count` bytes. Memory is taken only as they arrive.
  std::string read(std::size_t count) {
    constexpr std::size_t chunk = std::size_t{1} << 20U;
    std::string bytes;
    while (bytes.size() < count && std::feof(file_.get()) == 0) {
      const std::size_t start = bytes.size();
      bytes.resize(start + std::min(chunk, count - start));
      bytes.resize(start + read_into(&bytes[start], bytes.size() - start));
    }
    return bytes;
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<std::FILE, Close> file_;
  std::optional<std::size_t> size_;
  std::size_t position_ = 0;
};

void check_magic(std::string_view start) {
  if (start.empty()) {
    throw IoError("the file is empty");
  }
  if (start.starts_with("PK")) {
    throw IoError("expected an .npy file, got a zip archive such as .npz; unzip it first");
  }
  if (!core::npy_magic.starts_with(start)) {
    throw IoError("expected an .npy file, but it does not begin with \\x93NUMPY");
  }
}

NpyHeader read_header(Input& input) {
  constexpr std::size_t longest_header = 65535;
  const auto take = [&](std::size_t count) {
    std::string bytes = input.read(count);
    if (bytes.size() < count) {
      throw IoError("the file is truncated within its header");
    }
    return bytes;
  };
  check_magic(input.read(core::npy_magic.size()));
  const std::string version = take(2);
  const int major = static_cast<unsigned char>(version[0]);
  const int minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    throw IoError(fmt::format("expected format version 1.0, 2.0 or 3.0, got {}.{}", major, minor));
  }
  std::size_t length = 0;
  std::size_t shift = 0;
  for (const char byte : take(major == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > longest_header) {
    throw IoError(
        fmt::format("expected a header of at most {} bytes, got {}", longest_header, length));
  }
  return core::parse_npy_header(take(length));
}

std::size_t data_size(const NpyHeader& header) {
  if (header.shape.size() > TENON_MAX_RANK) {
    throw IoError(
        fmt::format("expected at most {} axes, got {}", +TENON_MAX_RANK, header.shape.size()));
  }
  std::int64_t size = itemsize(header.dtype);
  for (const std::int64_t length : header.shape) {
    if (__builtin_mul_overflow(size, std::max<std::int64_t>(length, 1), &size)) {
      throw IoError(fmt::format("the size of shape {} overflows", to_string(header.shape)));
    }
  }
  return std::ranges::count(header.shape, 0) > 0 ? 0 : size;
}

void check_size(const NpyHeader& header, std::size_t expected, std::size_t found) {
  if (found != expected) {
    throw IoError(fmt::format("the file is {}: expected {} bytes of data for {} {}, got {}",
                              found < expected ? "truncated" : "longer than its header says",
                              expected, name(header.dtype), to_string(header.shape),
                              found < expected ? std::to_string(found) : "more"));
  }
}

/// Puts the bytes in this machine's order, and makes every bool 0 or 1.
void normalize(const NpyHeader& header, std::span<char> bytes) {
  const auto width = static_cast<std::size_t>(itemsize(part_dtype(header.dtype)));
  for (std::size_t start = 0; header.swapped && start < bytes.size(); start += width) {
    std::ranges::reverse(bytes.subspan(start, width));
  }
  if (header.dtype == boolean) {
    for (char& byte : bytes) {
      byte = byte != 0 ? 1 : 0;
    }
  }
}

Tensor read_elements(Input& input, const NpyHeader& header) {
  const std::size_t size = data_size(header);
  // A pipe has to be read before its header can be believed.
  const std::optional<std::size_t> remaining = input.remaining();
  const std::string piped = remaining ? std::string() : input.read(size + 1);
  check_size(header, size, remaining.value_or(piped.size()));

  Shape stored = header.shape;
  if (header.fortran_order) {
    std::ranges::reverse(stored);
  }
  const Tensor tensor = empty(stored, header.dtype);
  const HostAccess access = tensor.access();
  char* bytes =
      visit(header.dtype, [&]<class T>() { return reinterpret_cast<char*>(access.data<T>()); });
  if (remaining) {
    check_size(header, size, input.read_into(bytes, size));
  } else {
    std::ranges::copy(piped, bytes);
  }
  normalize(header, {bytes, size});
  return header.fortran_order ? tensor.transpose() : tensor;
}

/// Runs `body`, and puts the function's and the file's names before the cause of any failure.
template <class Body>
auto naming_file(std::string_view function, const std::string& path, const Body& body) {
  const auto named = [&](std::string_view cause) {
    return IoError(fmt::format("{}: '{}': {}", function, path, cause));
  };
  if (path.empty() || path.find('\0') != std::string::npos) {
    throw IoError(
        fmt::format("{}: expected a file name without NUL bytes, and not empty", function));
  }
  try {
    return body();
  } catch (const IoError& error) {
    throw named(error.what());
  } catch (const std::system_error& error) {
    throw named(error.code().message());
  }
}

}  // namespace

Tensor load(const std::string& path) {
  return naming_file("load", path, [&] {
    Input input(path);
    return read_elements(input, read_header(input));
  });
}

void save(const std::string& path, const Tensor& tensor) {
  naming_file("save", path, [&] {
    if (tensor.dtype() == bfloat16) {
      throw IoError(".npy has no bfloat16; convert with astype(x, float32), which is exact");
    }
    const HostAccess access = (tensor.is_contiguous() ? tensor : tensor.copy()).access();
    const std::string_view elements(static_cast<const char*>(access.bytes()),
                                    tensor.numel() * itemsize(tensor.dtype()));
    core::write_atomically(path, {core::make_npy_header(tensor.dtype(), tensor.shape()), elements});
  });
}

}  // namespace tenon
