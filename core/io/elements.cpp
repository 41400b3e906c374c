#include "io/elements.hpp"

#include <algorithm>
#include <tenon/creation.hpp>

#include "fusion/fusion.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

constexpr std::int64_t piece_bytes = 4 << 20;

void stream_through(std::string& buffer, const Tensor& tensor, const ByteSink& sink) {
  const std::int64_t bytes = tensor.numel() * itemsize(tensor.dtype());
  if (bytes <= piece_bytes) {
    buffer.resize(bytes);
    // A backend gathers a strided view much faster than copy_to does.
    (tensor.is_contiguous() ? tensor : tensor.copy()).copy_to(buffer.data(), tensor.dtype());
    if (tensor.dtype() == boolean) {
      normalize_bools(buffer);  // The caller's own memory may hold any byte.
    }
    sink(buffer);
    return;
  }
  const std::int64_t rows = tensor.size(0);
  const std::int64_t rows_in_piece = piece_bytes / (bytes / rows);
  for (std::int64_t row = 0; row < rows; row += std::max<std::int64_t>(rows_in_piece, 1)) {
    const Index piece = rows_in_piece == 0 ? Index(row) : slice(row, row + rows_in_piece);
    stream_through(buffer, tensor[piece], sink);
  }
}

}  // namespace

std::size_t data_size(const Shape& shape, DType dtype) {
  if (shape.size() > TENON_MAX_RANK) {
    fail<IoError>("expected at most {} axes, got {}", +TENON_MAX_RANK, shape.size());
  }
  std::int64_t size = itemsize(dtype);
  for (const std::int64_t length : shape) {
    if (__builtin_mul_overflow(size, std::max<std::int64_t>(length, 1), &size)) {
      fail<IoError>("the size of shape {} overflows", shape);
    }
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : size;
}

Tensor read_tensor(const Shape& shape, DType dtype,
                   const std::function<void(std::span<char>)>& fill) {
  Tensor tensor = empty(shape, dtype);
  const HostAccess access = tensor.access();
  char* bytes = visit(dtype, [&]<class T>() { return reinterpret_cast<char*>(access.data<T>()); });
  fill({bytes, data_size(shape, dtype)});
  return tensor;
}

Tensor adopt_tensor(const Shape& shape, DType dtype, const std::shared_ptr<char>& bytes) {
  const Request request = make_request("load", TENON_SLOT_MAP);
  View view = request.new_view(shape, dtype);
  settle(request, view);
  view.storage->adopt(nullptr, Buffer::adopted(bytes.get(), [bytes] {}));
  return request.result(std::move(view));
}

void check_bools(std::span<const char> bytes) {
  const auto wrong = std::ranges::find_if(bytes, [](unsigned char byte) { return byte > 1; });
  if (wrong != bytes.end()) {
    fail<IoError>("expected bools of 0 or 1, got {} at element {}",
                  static_cast<unsigned char>(*wrong), wrong - bytes.begin());
  }
}

void normalize_bools(std::span<char> bytes) {
  for (char& byte : bytes) {
    byte = byte != 0 ? 1 : 0;
  }
}

void stream_elements(const Tensor& tensor, const ByteSink& sink) {
  std::string buffer;
  stream_through(buffer, tensor, sink);
}

}  // namespace tenon::core
