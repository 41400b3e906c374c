// A file is refused with an IoError, or what it holds survives being saved and loaded.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <tenon/archive.hpp>
#include <tenon/error.hpp>
#include <tenon/io.hpp>

#include "checks.hpp"
#include "targets.hpp"

namespace tenon::fuzz {
namespace {

const std::string& scratch_file() {
  static const std::string path =
      std::filesystem::temp_directory_path() / ("tenon-fuzz-" + std::to_string(getpid()));
  return path;
}

const std::string& file_with(std::string_view content) {
  std::ofstream file(scratch_file(), std::ios::binary);
  require((file << content).flush().good(), "the scratch file can be written");
  return scratch_file();
}

std::string bytes_of(const Tensor& tensor) {
  std::string bytes(tensor.numel() * itemsize(tensor.dtype()), '\0');
  tensor.copy_to(bytes.data(), tensor.dtype());
  return bytes;
}

void require_same(const Tensor& a, const Tensor& b) {
  require(a.dtype() == b.dtype() && a.shape() == b.shape() && bytes_of(a) == bytes_of(b),
          "a tensor is loaded as it was saved");
}

/// Returns whether the format takes them: it has names that may be read and not written.
bool save_like(std::string_view input, const std::vector<NamedTensor>& tensors,
               const Metadata& metadata) {
  const auto save = [&] {
    if (input.starts_with("PK") && metadata.empty()) {
      save_npz(scratch_file(), tensors, static_cast<Compression>(input.size() % 2));
    } else {
      save_safetensors(scratch_file(), tensors, metadata);
    }
    return true;
  };
  return input.starts_with("PK") ? unless_refused<IoError>(save).has_value() : save();
}

}  // namespace

void npy(std::string_view input) {
  if (const auto tensor = unless_refused<IoError>([&] { return load(file_with(input)); })) {
    require(bytes_of(*tensor).size() < input.size(), "a tensor is smaller than its file");
    save(scratch_file(), *tensor);
    require_same(*tensor, load(scratch_file()));
  }
}

void archive(std::string_view input) {
  const auto opened = unless_refused<IoError>([&] { return Archive(file_with(input)); });
  if (!opened) {
    return;
  }
  std::vector<NamedTensor> tensors;
  for (const std::string& name : opened->names()) {
    if (const auto tensor = unless_refused<IoError>([&] { return opened->load(name); })) {
      tensors.push_back({name, *tensor});
    }
  }
  if (!save_like(input, tensors, opened->metadata())) {
    return;
  }
  const Archive saved(scratch_file());
  const std::vector<NamedTensor> again = saved.load_all();
  require(again.size() == tensors.size() && saved.metadata() == opened->metadata(),
          "an archive is loaded as it was saved");
  for (std::size_t n = 0; n < tensors.size(); ++n) {
    require(again[n].name == tensors[n].name, "a name is loaded as it was saved");
    require_same(again[n].tensor, tensors[n].tensor);
  }
}

}  // namespace tenon::fuzz
