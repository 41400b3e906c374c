// Crossing between C and C++: arguments are checked on the way in, and errors become statuses.
#pragma once

#include <tenon/tenon.h>

#include <optional>
#include <string>
#include <tenon/tenon.hpp>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the C API's names
struct tenon_runtime {
  tenon::Runtime runtime;
};

struct tenon_tensor {
  tenon::Tensor tensor;  ///< Holds nothing for a plain number.
  tenon::Scalar number = 0;
};
// NOLINTEND(readability-identifier-naming)

namespace tenon::c_api {

/// Notes the exception that is being handled as this thread's last error.
tenon_status report_exception(const char* function) noexcept;

/// What was wrong with an argument. The function's name is added when it is reported.
struct BadArgument {
  std::string what;
};

template <class T>
T* required(T* pointer, const char* what) {
  if (pointer == nullptr) {
    throw BadArgument{std::string("expected ") + what + ", got NULL"};
  }
  return pointer;
}

template <class T>
std::span<T> checked_span(T* items, std::int64_t count) {
  if (count < 0 || (items == nullptr && count != 0)) {
    throw BadArgument{"expected a list, got " + std::to_string(count) +
                      " items that are not there"};
  }
  return {items, static_cast<std::size_t>(count)};
}

template <class Body>
tenon_status run(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  try {
    body();
    return TENON_OK;
  } catch (...) {
    return report_exception(function);
  }
}

/// Stores what `body` returns in `*result`, which is cleared if it throws.
template <class T, class Body>
tenon_status produce(T* result, const Body& body,
                     const char* function = __builtin_FUNCTION()) noexcept {
  // The result may be where an argument came from, so it is not touched before `body` has run.
  const tenon_status status = run(
      [&] {
        required(result, "a place for the result");
        *result = body();
      },
      function);
  if (status != TENON_OK && result != nullptr) {
    *result = T{};
  }
  return status;
}

inline tenon_tensor* new_handle(Tensor tensor) { return new tenon_tensor{std::move(tensor)}; }

template <class Body>
tenon_status make(tenon_tensor** result, const Body& body,
                  const char* function = __builtin_FUNCTION()) noexcept {
  return produce(result, [&] { return new_handle(body()); }, function);
}

Runtime runtime_of(const tenon_runtime* runtime);

/// The same for a tensor that has no operand to take a runtime from.
template <class Body>
tenon_status make_in(const tenon_runtime* runtime, tenon_tensor** result, const Body& body,
                     const char* function = __builtin_FUNCTION()) noexcept {
  const auto scoped = [&] {
    const Use scope = use(runtime_of(runtime));
    return body();
  };
  return make(result, scoped, function);
}

/// A copy that lives until this thread next keeps one.
const char* keep(std::string text);

const Tensor& tensor(const tenon_tensor* handle);
Operand operand(const tenon_tensor* handle);
Scalar number(const tenon_tensor* handle);
std::vector<Tensor> tensor_list(tenon_tensors handles);

Shape shape_of(tenon_list list);
Axes axes_of(tenon_list list);
std::optional<DType> optional_dtype(tenon_dtype dtype);
DType dtype_or(tenon_dtype dtype, std::optional<DType> otherwise = {});

inline std::optional<std::int64_t> optional(std::int64_t value) {
  return value == TENON_NONE ? std::nullopt : std::optional(value);
}

}  // namespace tenon::c_api
