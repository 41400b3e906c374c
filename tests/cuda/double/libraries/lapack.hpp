// LAPACK, whose conventions cuSOLVER follows, on the double's device memory.
#pragma once

#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "libraries/cusolver.hpp"

namespace cuda_double {

/// OpenBLAS is loaded at first need.
void* find_routine(cudaDataType type, const std::string& name);

/// A matrix's elements on the host, until this ends. OpenBLAS's complex kernels read a step beyond
/// a row or a column, which in the double's own memory would crash.
class Borrowed {
 public:
  explicit Borrowed(const Argument& a);
  ~Borrowed();
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

  /// Null if the matrix is not given.
  void* data() { return original_.empty() ? nullptr : copy_.data(); }

 private:
  std::span<std::byte> original_;
  std::vector<std::byte> copy_;
};

/// Calls a routine with `given`, a workspace, for some a real one too, and `info`, which it
/// returns. A number or a letter goes by reference, as Fortran wants.
template <bool has_real_workspace = false, class... Given>
int lapack(const Argument& a, const std::string& name, Given... given) {
  const auto narrowed = []<class T>(T value) {
    if constexpr (std::is_same_v<T, std::int64_t>) {
      return static_cast<int>(value);
    } else {
      return value;
    }
  };
  const auto by_reference = []<class T>(T& value) -> const void* {
    if constexpr (std::is_pointer_v<T>) {
      return value;
    } else {
      return &value;
    }
  };
  int info = 0;
  const int length = static_cast<int>(64 * (a.rows + a.columns));
  std::vector<Number> work(length);
  std::vector<double> real_work(length);
  const auto call = [&](auto... arguments) {
    // The lengths of up to two letters come last.
    using Routine = void (*)(decltype(by_reference(arguments))..., std::size_t, std::size_t);
    reinterpret_cast<Routine>(find_routine(a.type, name))(by_reference(arguments)..., 1, 1);
  };
  if (has_real_workspace && is_complex(a.type)) {
    call(narrowed(given)..., work.data(), length, real_work.data(), &info);
  } else {
    call(narrowed(given)..., work.data(), length, &info);
  }
  require(info >= 0, "LAPACK takes the arguments");
  return info;
}

}  // namespace cuda_double
