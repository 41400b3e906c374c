// A kernel call, as the host describes it and as a plugin receives it.
#pragma once

#include <tenon/plugin.h>

#include <span>

#include "support/small_vector.hpp"
#include "tensor/view.hpp"

namespace tenon::core {

/// It borrows everything. No view is empty.
struct Call {
  tenon_slot slot;
  std::span<const View> inputs;
  std::span<const View> outputs;
  const void* params = nullptr;
  bool in_place = false;    ///< The output is a view of a storage that holds a value already.
  bool is_awaited = false;  ///< The host will read the whole output next.

  [[nodiscard]] const tenon_map_params& program() const {
    return *static_cast<const tenon_map_params*>(params);
  }
};

inline tenon_view abi_view(const View& view, void* buffer, std::uint64_t version = 0) {
  return {.struct_size = sizeof(tenon_view),
          .dtype = static_cast<tenon_dtype>(view.dtype),
          .rank = view.rank(),
          .buffer = buffer,
          .byte_offset = view.offset,
          .shape = view.shape.data(),
          .strides = view.strides.data(),
          .version = version};
}

/// `views` is the inputs, then the outputs.
inline tenon_call abi_call(tenon_slot slot, std::span<const tenon_view* const> views,
                           std::size_t input_count, const void* params) {
  return {.struct_size = sizeof(tenon_call),
          .slot = slot,
          .flags = 0,
          .input_count = static_cast<std::int32_t>(input_count),
          .output_count = static_cast<std::int32_t>(views.size() - input_count),
          .inputs = views.data(),
          .outputs = views.data() + input_count,
          .params = {params}};
}

/// Owns the C structs of one call.
class AbiCall {
 public:
  /// Inputs first, then outputs.
  void add(const tenon_view& view) { views_.push_back(view); }

  /// Valid until this is changed.
  tenon_call finish(const Call& call) {
    for (const tenon_view& view : views_) {
      pointers_.push_back(&view);
    }
    return abi_call(call.slot, {pointers_.data(), pointers_.size()}, call.inputs.size(),
                    call.params);
  }

 private:
  SmallVector<tenon_view, 6> views_;
  SmallVector<const tenon_view*, 6> pointers_;
};

}  // namespace tenon::core
