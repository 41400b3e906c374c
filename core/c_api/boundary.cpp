#include "c_api/boundary.hpp"

#include <array>
#include <cstdio>

namespace tenon::c_api {
namespace {

/// Of a fixed size, since running out of memory has to be reported too.
thread_local std::array<char, 2048> last_error;

tenon_status note(tenon_status status, const char* function, const char* message) {
  const bool has_prefix = function != nullptr;
  std::snprintf(last_error.data(), last_error.size(), "%s%s%s", has_prefix ? function : "",
                has_prefix ? ": " : "", message);
  return status;
}

tenon_status status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::shape:
      return TENON_SHAPE_ERROR;
    case ErrorKind::dtype:
      return TENON_DTYPE_ERROR;
    case ErrorKind::index:
      return TENON_INDEX_ERROR;
    case ErrorKind::value:
      return TENON_VALUE_ERROR;
    case ErrorKind::linalg:
      return TENON_LINALG_ERROR;
    case ErrorKind::config:
      return TENON_CONFIG_ERROR;
    case ErrorKind::plugin:
      return TENON_PLUGIN_ERROR;
    case ErrorKind::out_of_memory:
      return TENON_OUT_OF_MEMORY;
    case ErrorKind::device_lost:
      return TENON_DEVICE_LOST;
    case ErrorKind::io:
      return TENON_IO_ERROR;
    case ErrorKind::gradient:
      return TENON_GRADIENT_ERROR;
  }
  return TENON_FAILED;
}

}  // namespace

tenon_status report_exception(const char* function) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return note(status_of(error.kind()), nullptr, error.what());
  } catch (const BadArgument& argument) {
    return note(TENON_VALUE_ERROR, function, argument.what.c_str());
  } catch (const std::bad_alloc&) {
    return note(TENON_OUT_OF_MEMORY, function, "the host is out of memory");
  } catch (const std::exception& error) {
    return note(TENON_FAILED, function, error.what());
  } catch (...) {
    return note(TENON_FAILED, function, "unknown exception");
  }
}

Runtime runtime_of(const tenon_runtime* runtime) {
  return runtime != nullptr ? runtime->runtime : default_runtime();
}

const char* keep(std::string text) {
  thread_local std::string kept;
  kept = std::move(text);
  return kept.c_str();
}

const Tensor& tensor(const tenon_tensor* handle) {
  if (!required(handle, "a tensor")->tensor.defined()) {
    throw BadArgument{"expected a tensor, got a plain number"};
  }
  return handle->tensor;
}

Operand operand(const tenon_tensor* handle) {
  const bool is_tensor = required(handle, "a tensor or a number")->tensor.defined();
  return is_tensor ? Operand(handle->tensor) : Operand(handle->number);
}

Scalar number(const tenon_tensor* handle) {
  if (required(handle, "a plain number")->tensor.defined()) {
    throw BadArgument{"expected a plain number, got a tensor"};
  }
  return handle->number;
}

std::vector<Tensor> tensor_list(tenon_tensors handles) {
  std::vector<Tensor> tensors;
  for (const tenon_tensor* handle : checked_span(handles.items, handles.count)) {
    tensors.push_back(tensor(handle));
  }
  // With no operand to take a runtime from, the call would start the default one.
  if (tensors.empty()) {
    throw BadArgument{"expected at least one tensor"};
  }
  return tensors;
}

Shape shape_of(tenon_list list) { return Shape(checked_span(list.values, list.count)); }

Axes axes_of(tenon_list list) {
  const Shape axes = shape_of(list);
  return list.values == nullptr ? Axes() : Axes(axes);
}

std::optional<DType> optional_dtype(tenon_dtype dtype) {
  return dtype == TENON_DEFAULT_DTYPE ? std::nullopt : std::optional(dtype_or(dtype));
}

DType dtype_or(tenon_dtype dtype, std::optional<DType> otherwise) {
  if (dtype == TENON_DEFAULT_DTYPE && otherwise) {
    return *otherwise;
  }
  if (dtype < 0 || dtype >= std::ssize(all_dtypes)) {
    throw BadArgument{"expected a dtype such as TENON_FLOAT64, got " + std::to_string(dtype)};
  }
  return static_cast<DType>(dtype);
}

}  // namespace tenon::c_api

const char* tenon_last_error() { return tenon::c_api::last_error.data(); }
