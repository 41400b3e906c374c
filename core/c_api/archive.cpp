// Files of named tensors.
#include "c_api/boundary.hpp"

namespace tenon::c_api {
namespace {

/// Strings, and the list of them that C reads.
class StringList {
 public:
  explicit StringList(std::vector<std::string> strings) : strings_(std::move(strings)) {
    for (const std::string& text : strings_) {
      pointers_.push_back(text.c_str());
      has_nul_ = has_nul_ || text.find('\0') != std::string::npos;
    }
    pointers_.push_back(nullptr);
  }
  StringList(const StringList&) = delete;
  StringList& operator=(const StringList&) = delete;

  [[nodiscard]] const char* const* get() const {
    if (has_nul_) {
      throw BadArgument{"a string in this file holds a NUL byte, where C would cut it short"};
    }
    return pointers_.data();
  }

 private:
  std::vector<std::string> strings_;
  std::vector<const char*> pointers_;
  bool has_nul_ = false;
};

std::vector<std::string> keys_and_values(const Metadata& metadata) {
  std::vector<std::string> strings;
  for (const auto& [key, value] : metadata) {
    strings.insert(strings.end(), {key, value});
  }
  return strings;
}

Metadata metadata_of(const char* const* strings) {
  Metadata metadata;
  for (; strings != nullptr && *strings != nullptr; strings += 2) {
    if (!metadata.emplace(strings[0], required(strings[1], "a value for each key")).second) {
      throw BadArgument{std::string("the metadata has the key '") + strings[0] + "' twice"};
    }
  }
  return metadata;
}

std::vector<NamedTensor> named_tensors(const char* const* names, tenon_tensors handles) {
  required(names, "a list of names");
  std::vector<NamedTensor> tensors;
  for (const Tensor& one : tensor_list(handles)) {
    tensors.push_back({required(*names++, "a name for each tensor"), one});
  }
  if (*names != nullptr) {
    throw BadArgument{"expected a name for each tensor and then NULL, got more names"};
  }
  return tensors;
}

}  // namespace
}  // namespace tenon::c_api

using namespace tenon;
using namespace tenon::c_api;

struct tenon_archive {  // NOLINT(readability-identifier-naming): the C API's name
  Archive archive;
  StringList names{archive.names()};
  StringList metadata{keys_and_values(archive.metadata())};
};

tenon_status tenon_archive_open(const char* path, int mapped, tenon_archive** result) {
  return produce(result, [&] {
    return new tenon_archive{Archive(required(path, "a path"), {.mapped = mapped != 0})};
  });
}

void tenon_archive_release(tenon_archive* archive) { delete archive; }

tenon_status tenon_archive_names(const tenon_archive* archive, const char* const** result) {
  return produce(result, [&] { return required(archive, "an archive")->names.get(); });
}

tenon_status tenon_archive_metadata(const tenon_archive* archive, const char* const** result) {
  return produce(result, [&] { return required(archive, "an archive")->metadata.get(); });
}

tenon_status tenon_archive_load(const tenon_runtime* runtime, const tenon_archive* archive,
                                const char* name, tenon_tensor** result) {
  return make_in(runtime, result, [&] {
    return required(archive, "an archive")->archive.load(required(name, "a name"));
  });
}

tenon_status tenon_save_npz(const char* path, const char* const* names, tenon_tensors tensors,
                            int compressed) {
  return run([&] {
    save_npz(required(path, "a path"), named_tensors(names, tensors),
             compressed != 0 ? Compression::deflate : Compression::none);
  });
}

tenon_status tenon_save_safetensors(const char* path, const char* const* names,
                                    tenon_tensors tensors, const char* const* metadata) {
  return run([&] {
    save_safetensors(required(path, "a path"), named_tensors(names, tensors),
                     metadata_of(metadata));
  });
}
