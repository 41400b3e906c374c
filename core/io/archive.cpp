#include <set>

#include "io/archive_reader.hpp"
#include "io/errors.hpp"
#include "io/npy_header.hpp"

namespace tenon {
namespace core {
namespace {

std::shared_ptr<ArchiveReader> open_by_content(const std::string& path,
                                               const ArchiveOptions& options) {
  auto file = std::make_unique<const platform::InputFile>(path);
  const auto refuse = [](std::string_view found) {
    return IoError(fmt::format("expected an .npz or .safetensors file, got {}", found));
  };
  if (!file->is_regular()) {
    throw refuse("a directory, a pipe or a device");
  }
  const std::string start = read_exactly(*file, 0, std::min<std::uint64_t>(file->size(), 32));
  // A header's length may spell "PK", but no zip file has these five bytes after it.
  const bool has_short_length = start.size() > 8 && from_little_endian(start.substr(4, 4)) == 0;
  const bool has_brace = start.size() > 8 && start[8] == '{';
  if (start.starts_with("PK") && !(has_short_length && has_brace)) {
    return open_npz(std::move(file));
  }
  if (has_short_length || has_brace) {
    return open_safetensors(std::move(file), options);
  }
  if (start.starts_with(npy_magic)) {
    throw refuse("an .npy file, whose one tensor has no name");
  }
  if (start.starts_with("version https://git-lfs")) {
    throw refuse("a Git LFS pointer; fetch the file with `git lfs pull`");
  }
  throw refuse(start.empty() ? "an empty file" : "one that begins with " + in_quotes(start));
}

std::string first_few(const std::vector<std::string>& names) {
  constexpr std::size_t most = 10;
  std::string text = names.empty() ? "none" : in_quotes(names.front());
  for (std::size_t n = 1; n < std::min(names.size(), most); ++n) {
    text += ", " + in_quotes(names[n]);
  }
  return names.size() > most ? fmt::format("{} and {} more", text, names.size() - most) : text;
}

}  // namespace

void check_index_size(std::string_view what, std::uint64_t bytes) {
  if (bytes > largest_index) {
    fail<IoError>("expected a {} of at most {} bytes, got {}", what, largest_index, bytes);
  }
}

void check_entry_count(std::string_view what, std::size_t count) {
  constexpr std::size_t most = 1'000'000;
  if (count > most) {
    fail<IoError>("expected at most {} {}, got more", most, what);
  }
}

void ArchiveReader::add_name(const std::string& name) {
  if (!positions.emplace(name, names.size()).second) {
    fail<IoError>("two tensors are named {}", in_quotes(name));
  }
  names.push_back(name);
}

void read_exactly(const platform::InputFile& file, std::uint64_t offset, std::span<char> target) {
  while (!target.empty()) {
    const std::size_t got = file.read_some(offset, target);
    if (got == 0) {
      fail<IoError>("the file is truncated: it has no byte {}", offset);
    }
    offset += got;
    target = target.subspan(got);
  }
}

std::string read_exactly(const platform::InputFile& file, std::uint64_t offset, std::size_t count) {
  std::string bytes(count, '\0');
  read_exactly(file, offset, bytes);
  return bytes;
}

void check_names(const std::vector<NamedTensor>& tensors) {
  check_entry_count("tensors", tensors.size());
  std::set<std::string_view> seen;
  for (const NamedTensor& named : tensors) {
    if (!is_utf8(named.name)) {
      fail<IoError>("expected a name in UTF-8, got {}", in_quotes(named.name));
    }
    if (!seen.insert(named.name).second) {
      fail<IoError>("two tensors are named {}", in_quotes(named.name));
    }
  }
}

std::uint64_t from_little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t n = 0; n < bytes.size(); ++n) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[n])} << (8 * n);
  }
  return value;
}

std::string to_little_endian(std::uint64_t value, std::size_t width) {
  std::string bytes(width, '\0');
  for (std::size_t n = 0; n < width; ++n) {
    bytes[n] = static_cast<char>(value >> (8 * n));
  }
  return bytes;
}

}  // namespace core

Archive::Archive(const std::string& path, const ArchiveOptions& options)
    : path_(path),
      reader_(
          core::naming_file("load", path, [&] { return core::open_by_content(path, options); })) {}

std::vector<std::string> Archive::names() const { return reader_->names; }

bool Archive::contains(std::string_view name) const { return reader_->positions.contains(name); }

Metadata Archive::metadata() const { return reader_->metadata; }

Tensor Archive::load(std::string_view name) const {
  return core::naming_file("load", path_, [&] {
    const auto found = reader_->positions.find(name);
    if (found == reader_->positions.end()) {
      core::fail<IoError>("no tensor is named {}; the file has {}", core::in_quotes(name),
                          core::first_few(reader_->names));
    }
    return core::naming_tensor(name, [&] { return reader_->load(found->second); });
  });
}

Tensor Archive::load() const {
  if (reader_->names.size() != 1) {
    core::fail<IoError>("load: '{}': expected one tensor, or a name to pick one; the file has {}",
                        core::printable(path_), core::first_few(reader_->names));
  }
  return load(reader_->names.front());
}

std::vector<NamedTensor> Archive::load_all() const {
  std::vector<NamedTensor> tensors;
  tensors.reserve(reader_->names.size());
  for (const std::string& name : reader_->names) {
    tensors.push_back({name, load(name)});
  }
  return tensors;
}

}  // namespace tenon
