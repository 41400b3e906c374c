// A tensor's elements as the row-major bytes that every format stores.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// In bytes. Throws IoError for a shape that no tensor can have.
std::size_t data_size(const Shape& shape, DType dtype);

/// A new tensor, whose bytes `fill` writes.
Tensor read_tensor(const Shape& shape, DType dtype,
                   const std::function<void(std::span<char>)>& fill);

/// An ordinary tensor over aligned memory that nothing else will touch.
Tensor adopt_tensor(const Shape& shape, DType dtype, const std::shared_ptr<char>& bytes);

/// Throws IoError unless each is 0 or 1.
void check_bools(std::span<const char> bytes);
void normalize_bools(std::span<char> bytes);

using ByteSink = std::function<void(std::string_view)>;

/// Hands the bytes over a few MiB at a time, so that no view or device's tensor is copied whole.
void stream_elements(const Tensor& tensor, const ByteSink& sink);

}  // namespace tenon::core
