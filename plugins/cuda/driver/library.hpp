// NVIDIA's shared libraries, which are opened at first need and never closed.
#pragma once

#include <string>

namespace tenon::cuda {

/// Where a library is. Looking does not load it, which can take seconds.
struct Location {
  /// On the dynamic loader's path, or else in the toolkit's folder.
  Location(const char* library, const char* stem, int version);

  [[nodiscard]] bool is_found() const { return problem.empty(); }

  const char* title;  ///< Such as "cuBLAS".
  std::string file;
  std::string problem;
};

class Library {
 public:
  /// This and `find` throw TENON_UNAVAILABLE.
  explicit Library(const std::string& file);

  [[nodiscard]] void* find(const char* name) const;

 private:
  void* handle_;
};

}  // namespace tenon::cuda

#define TENON_CUDA_QUOTE(text) #text

/// A member for one function, in a struct that has a `library`. NVIDIA's headers turn a name into
/// that of its current version, before it is quoted here.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TENON_CUDA_FUNCTION(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(library.find(TENON_CUDA_QUOTE(name)))
// NOLINTEND(bugprone-macro-parentheses)
