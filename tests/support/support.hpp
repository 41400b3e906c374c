// What the tests share.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <tenon/tenon.hpp>
#include <vector>

#include "support/catch.hpp"

namespace tenon::test {

/// A runtime that runs everything on `backend` or throws: `strict("cpu-tbb", {{"isa", "sse4"}})`.
Runtime strict(const std::string& backend, std::map<std::string, std::string> params = {});

/// The instruction sets that cpu-tbb can use on this CPU.
std::vector<std::string> cpu_isas();

/// Whether the dtypes, the shapes and every bit agree.
bool identical(const Tensor& a, const Tensor& b);

/// The largest |a - b|, worked out on the host. Infinite if the shapes differ or a NaN is
/// unmatched.
double max_difference(const Tensor& a, const Tensor& b);

/// An empty folder that is removed afterwards.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Makes a file in it, and returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace tenon::test

/// Checks that `expression` throws `Type` with `text` in its message.
#define CHECK_ERROR(expression, Type, text) \
  CHECK_THAT(::tenon::test::message_of<Type>([&] { (void)(expression); }), Catch::Contains(text))

namespace tenon::test {

template <class Type, class Body>
std::string message_of(const Body& body) {
  try {
    body();
  } catch (const Type& error) {
    return error.what();
  }
  FAIL("nothing was thrown");
  return {};
}

}  // namespace tenon::test
