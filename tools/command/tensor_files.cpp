#include "tensor_files.hpp"

#include <algorithm>
#include <filesystem>
#include <tenon/archive.hpp>
#include <tenon/io.hpp>

#include "commands.hpp"

namespace tenon::command {
namespace {

constexpr const char* default_key = "result";

bool is_archive_name(std::string_view path) {
  return path.ends_with(".npz") || path.ends_with(".safetensors");
}

bool is_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

/// At the first colon that follows a path, since both a path and a key may hold colons.
template <class IsPath>
std::optional<TensorFile> split(const std::string& argument, const IsPath& is_path) {
  for (std::size_t colon = 0; colon < argument.size(); ++colon) {
    if (argument[colon] == ':' && is_path(argument.substr(0, colon))) {
      return TensorFile{argument.substr(0, colon), argument.substr(colon + 1)};
    }
  }
  return {};
}

TensorFile parse_input(const std::string& argument) {
  if (is_file(argument)) {
    return {argument};
  }
  const TensorFile by_name = split(argument, is_archive_name).value_or(TensorFile{argument});
  return split(argument, is_file).value_or(by_name);
}

}  // namespace

Tensor load_input(const std::string& argument) {
  const auto [path, key] = parse_input(argument);
  if (!key && !is_archive_name(path)) {
    return load(path);
  }
  const Archive archive(path);
  return key ? archive.load(*key) : archive.load();
}

TensorFile parse_output(const std::string& argument, bool compress) {
  TensorFile file = split(argument, is_archive_name).value_or(TensorFile{argument});
  if (file.key == "") {
    throw UsageError("expected a key after the colon in '" + argument + "'");
  }
  if (compress && !file.path.ends_with(".npz")) {
    throw UsageError("--compress is for an output that ends in .npz");
  }
  return file;
}

void save_output(const TensorFile& file, const Tensor& tensor, bool compress) {
  if (!is_archive_name(file.path)) {
    save(file.path, tensor);
    return;
  }
  const std::string key = file.key.value_or(default_key);
  std::vector<NamedTensor> tensors;
  Metadata metadata;
  if (file.key && is_file(file.path)) {
    const Archive older(file.path);
    for (const std::string& name : older.names()) {
      tensors.push_back({name, name == key ? tensor : older.load(name)});
    }
    metadata = older.metadata();
  }
  if (std::ranges::find(tensors, key, &NamedTensor::name) == tensors.end()) {
    tensors.push_back({key, tensor});
  }
  if (file.path.ends_with(".npz")) {
    save_npz(file.path, tensors, compress ? Compression::deflate : Compression::none);
  } else {
    save_safetensors(file.path, tensors, metadata);
  }
}

}  // namespace tenon::command
