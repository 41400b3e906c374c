#include "io/npy.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <tenon/io.hpp>

#include "io/archive_reader.hpp"
#include "io/elements.hpp"
#include "io/errors.hpp"
#include "io/npy_header.hpp"
#include "platform/atomic_file.hpp"
#include "platform/files.hpp"

namespace tenon {
namespace core {
namespace {

/// A file or a pipe.
class Input final : public ByteSource {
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

  [[nodiscard]] std::optional<std::size_t> remaining() const override {
    return size_ && *size_ >= position_ ? std::optional(*size_ - position_) : std::nullopt;
  }

  std::size_t read_into(std::span<char> target) override {
    const std::size_t got =
        target.empty() ? 0 : std::fread(target.data(), 1, target.size(), file_.get());
    if (std::ferror(file_.get()) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
    position_ += got;
    return got;
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<std::FILE, Close> file_;
  std::optional<std::size_t> size_;
  std::size_t position_ = 0;
};

/// Memory is taken only as the bytes arrive.
std::string read_up_to(ByteSource& source, std::size_t count) {
  constexpr std::size_t chunk = std::size_t{1} << 20U;
  std::string bytes;
  for (std::size_t start = 0; bytes.size() == start && start < count; start += chunk) {
    bytes.resize(start + std::min(chunk, count - start));
    bytes.resize(start + source.read_into(std::span(bytes).subspan(start)));
  }
  return bytes;
}

void check_magic(std::string_view start) {
  if (start.empty()) {
    throw IoError("the file is empty");
  }
  if (start.starts_with("PK")) {
    throw IoError("expected an .npy file, got a zip file such as .npz; name one of its tensors");
  }
  if (!npy_magic.starts_with(start)) {
    throw IoError("expected an .npy file, but it does not begin with \\x93NUMPY");
  }
}

NpyHeader read_header(ByteSource& source) {
  constexpr std::size_t longest_header = 65535;
  const auto take = [&](std::size_t count) {
    std::string bytes = read_up_to(source, count);
    if (bytes.size() < count) {
      throw IoError("the file is truncated within its header");
    }
    return bytes;
  };
  check_magic(read_up_to(source, npy_magic.size()));
  const std::string version = take(2);
  const int major = static_cast<unsigned char>(version[0]);
  const int minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    throw IoError(fmt::format("expected format version 1.0, 2.0 or 3.0, got {}.{}", major, minor));
  }
  const std::size_t length = from_little_endian(take(major == 1 ? 2 : 4));
  if (length > longest_header) {
    throw IoError(
        fmt::format("expected a header of at most {} bytes, got {}", longest_header, length));
  }
  return parse_npy_header(take(length));
}

void check_size(const NpyHeader& header, std::size_t expected, std::size_t found) {
  if (found != expected) {
    throw IoError(fmt::format("the file is {}: expected {} bytes of data for {} {}, got {}",
                              found < expected ? "truncated" : "longer than its header says",
                              expected, name(header.dtype), to_string(header.shape),
                              found < expected ? std::to_string(found) : "more"));
  }
}

/// Puts the bytes in this machine's order, and sees that every bool is 0 or 1.
void normalize(const NpyHeader& header, OddBools odd_bools, std::span<char> bytes) {
  const auto width = static_cast<std::size_t>(itemsize(part_dtype(header.dtype)));
  for (std::size_t start = 0; header.swapped && start < bytes.size(); start += width) {
    std::ranges::reverse(bytes.subspan(start, width));
  }
  if (header.dtype == boolean) {
    odd_bools == OddBools::become_true ? normalize_bools(bytes) : check_bools(bytes);
  }
}

}  // namespace

Tensor read_npy(ByteSource& source, OddBools odd_bools) {
  const NpyHeader header = read_header(source);
  const std::size_t size = data_size(header.shape, header.dtype);
  // A pipe has to be read before its header can be believed.
  const std::optional<std::size_t> remaining = source.remaining();
  const std::string piped = remaining ? std::string() : read_up_to(source, size + 1);
  check_size(header, size, remaining.value_or(piped.size()));

  Shape stored = header.shape;
  if (header.fortran_order) {
    std::ranges::reverse(stored);
  }
  const Tensor tensor = read_tensor(stored, header.dtype, [&](std::span<char> bytes) {
    if (remaining) {
      check_size(header, size, source.read_into(bytes));
    } else {
      std::ranges::copy(piped, bytes.begin());
    }
    normalize(header, odd_bools, bytes);
  });
  return header.fortran_order ? tensor.transpose() : tensor;
}

}  // namespace core

Tensor load(const std::string& path) {
  return core::naming_file("load", path, [&] {
    core::Input input(path);
    return core::read_npy(input, core::OddBools::become_true);
  });
}

void save(const std::string& path, const Tensor& tensor) {
  core::naming_file("save", path, [&] {
    if (path.ends_with(".npz") || path.ends_with(".safetensors")) {
      throw IoError("this writes .npy; call save_npz or save_safetensors");
    }
    const std::string header = core::make_npy_header(tensor.dtype(), tensor.shape());
    core::write_atomically(path, [&](core::Output& output) {
      output.append(header);
      core::stream_elements(tensor, [&](std::string_view bytes) { output.append(bytes); });
    });
  });
}

}  // namespace tenon
