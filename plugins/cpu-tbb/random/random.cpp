#include "random/random.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <tenon/plugin/view.hpp>

#include "device/sharing.hpp"
#include "random/batch.hpp"

namespace tenon::cpu::random {
namespace {

constexpr std::uint64_t join(const std::uint32_t* words) {
  return words[0] | (std::uint64_t{words[1]} << 32U);
}

/// One call. Its blocks are numbered through all of its rows, one row for each stream.
class Drawing {
 public:
  Drawing(const Isa& isa, const tenon_call& call)
      : isa_(isa),
        params_(*call.params.random),
        output_(static_cast<std::byte*>(tenon_view_data(call.outputs[0]))),
        dtype_(plugin::dtype(*call.outputs[0])),
        normal_(call.slot == TENON_SLOT_RANDN),
        yield_(dtype_ == uint64 ? itemsize(uint64) : block_bytes),
        row_bytes_(tenon_view_numel(call.outputs[0]) / params_.stream_count * itemsize(dtype_)),
        row_blocks_((row_bytes_ + yield_ - 1) / yield_) {}

  [[nodiscard]] std::int64_t block_count() const { return row_blocks_ * params_.stream_count; }

  void write(std::int64_t begin, std::int64_t end) const {
    Batch batch;
    alignas(64) std::array<std::uint64_t, 2 * Batch::capacity> numbers;
    for (std::int64_t first = begin; first < end; first += batch.size) {
      describe(batch, first, end);
      const bool in_place = batch.size % Batch::group == 0 && dtype_ == float64 && !has_gaps();
      generate(isa_, batch, {dtype_, normal_, params_.range},
               in_place ? static_cast<void*>(output_ + (first * yield_)) : numbers.data());
      if (!in_place) {
        store(reinterpret_cast<const std::byte*>(numbers.data()), first, batch.size);
      }
    }
  }

 private:
  /// Whether each row leaves part of its last block unused.
  [[nodiscard]] bool has_gaps() const { return row_bytes_ != row_blocks_ * yield_; }

  /// Takes as many of the blocks [first, end) as suit one batch.
  void describe(Batch& batch, std::int64_t first, std::int64_t end) const {
    const tenon_stream* stream = params_.streams + (first / row_blocks_);
    std::int64_t column = first % row_blocks_;
    batch.size = std::min(Batch::capacity, end - first);
    batch.consecutive = row_blocks_ - column >= std::min(batch.size, Batch::group);
    if (batch.consecutive) {
      batch.size = std::min(batch.size, row_blocks_ - column);
    } else if (row_blocks_ > Batch::group) {
      batch.size = std::min(batch.size, Batch::group);
    }
    const std::int64_t entries = batch.consecutive ? 1 : batch.size;
    for (std::int64_t i = 0; i < entries; ++i) {
      batch.positions[i] = stream->position + column;
      batch.nonces[i] = join(stream->nonce);
      batch.keys[i] = join(stream->key);
      if (++column == row_blocks_) {
        column = 0;
        ++stream;
      }
    }
    for (std::int64_t i = entries; !batch.consecutive && i % Batch::group != 0; ++i) {
      batch.positions[i] = batch.nonces[i] = batch.keys[i] = 0;
    }
  }

  void store(const std::byte* numbers, std::int64_t first, std::int64_t count) const {
    if (!has_gaps()) {
      std::memcpy(output_ + (first * yield_), numbers, count * yield_);
      return;
    }
    std::int64_t start = first % row_blocks_ * yield_;
    std::byte* row = output_ + (first / row_blocks_ * row_bytes_);
    for (std::int64_t left = count * yield_; left > 0; row += row_bytes_) {
      std::memcpy(row + start, numbers, std::min(left, row_bytes_ - start));
      const std::int64_t used = std::min(left, (row_blocks_ * yield_) - start);
      numbers += used;
      left -= used;
      start = 0;
    }
  }

  const Isa& isa_;
  const tenon_random_params& params_;
  std::byte* output_;
  DType dtype_;
  bool normal_;
  std::int64_t yield_;  ///< The bytes of output that one block gives.
  std::int64_t row_bytes_;
  std::int64_t row_blocks_;
};

}  // namespace

void draw(Device& device, const tenon_call& call) {
  const Drawing drawing(device.isa, call);
  device.threads.parallel_for(
      drawing.block_count(), shared_grain(drawing.block_count(), 1, 8 * Batch::capacity),
      [&](std::int64_t begin, std::int64_t end) { drawing.write(begin, end); });
}

}  // namespace tenon::cpu::random
