// NumPy's .npz: a zip file with a member NAME.npy for each tensor.
#include <algorithm>
#include <set>

#include "io/archive_reader.hpp"
#include "io/errors.hpp"
#include "io/npy_header.hpp"
#include "io/zip.hpp"

namespace tenon {
namespace core {
namespace {

constexpr std::string_view suffix = ".npy";

std::string without_suffix(const std::string& name) {
  return name.substr(0, name.size() - (name.ends_with(suffix) ? suffix.size() : 0));
}

class NpzReader final : public ArchiveReader {
 public:
  explicit NpzReader(OwnedFile file)
      : file_(std::move(file)), members_(zip::read_directory(*file_)) {
    std::erase_if(members_, [](const zip::Member& member) { return member.name.ends_with('/'); });
    for (const zip::Member& member : members_) {
      if (!is_utf8(member.name)) {
        fail<IoError>("expected a name in UTF-8, got {}", in_quotes(member.name));
      }
      add_name(without_suffix(member.name));
    }
  }

  [[nodiscard]] Tensor load(std::size_t position) const override {
    Tensor tensor;
    zip::read_member(*file_, members_[position],
                     [&](ByteSource& source) { tensor = read_npy(source, OddBools::are_refused); });
    return tensor;
  }

 private:
  OwnedFile file_;
  std::vector<zip::Member> members_;
};

/// Refuses what NumPy would misread, and what would lead `unzip` out of its folder.
void check_member_name(const std::string& name, const std::set<std::string_view>& all) {
  std::string path = '/' + name;
  std::ranges::replace(path, '\\', '/');
  if (path.find("/../") != std::string::npos || path.find('\0') != std::string::npos) {
    fail<IoError>("expected a name without NUL bytes or '../'");
  }
  if (name.size() + suffix.size() > zip::full16) {
    fail<IoError>("expected a name of at most {} bytes, got {}", zip::full16 - suffix.size(),
                  name.size());
  }
  if (name.ends_with(suffix) && all.contains(without_suffix(name))) {
    fail<IoError>("NumPy could not tell its name from {}", in_quotes(without_suffix(name)));
  }
}

void write_npz(const std::string& path, const std::vector<NamedTensor>& tensors,
               Compression compression) {
  check_names(tensors);
  std::set<std::string_view> names;
  for (const NamedTensor& named : tensors) {
    names.insert(named.name);
  }
  std::vector<std::string> headers;
  headers.reserve(tensors.size());
  for (const NamedTensor& named : tensors) {
    headers.push_back(naming_tensor(named.name, [&] {
      check_member_name(named.name, names);
      return make_npy_header(named.tensor.dtype(), named.tensor.shape());
    }));
  }
  write_atomically(path, [&](Output& output) {
    zip::Writer writer(output, compression == Compression::deflate ? zip::deflated : zip::stored);
    for (std::size_t n = 0; n < tensors.size(); ++n) {
      writer.add(tensors[n].name + std::string(suffix), [&](const ByteSink& sink) {
        sink(headers[n]);
        stream_elements(tensors[n].tensor, sink);
      });
    }
    writer.finish();
  });
}

}  // namespace

std::shared_ptr<ArchiveReader> open_npz(OwnedFile file) {
  return std::make_shared<NpzReader>(std::move(file));
}

}  // namespace core

void save_npz(const std::string& path, const std::vector<NamedTensor>& tensors,
              Compression compression) {
  core::naming_file("save", path, [&] { core::write_npz(path, tensors, compression); });
}

}  // namespace tenon
