#include "owned_call.hpp"

namespace queued {

template <class T>
const T* OwnedCall::keep(const T* items, std::int64_t count) {
  const auto copy = std::make_shared<std::vector<T>>(items, items + count);
  copies_.push_back(copy);
  return copy->data();
}

void OwnedCall::keep_view(const tenon_view& view) {
  tenon_view copy = view;
  copy.buffer = buffers_.emplace_back(buffer_of(view.buffer))->bytes.data();
  copy.shape = keep(view.shape, view.rank);
  copy.strides = keep(view.strides, view.rank);
  views_.push_back(keep(&copy, 1));
}

OwnedCall::OwnedCall(const tenon_call& call) : call_(call) {
  for (const tenon_view* input : std::span(call.inputs, call.input_count)) {
    keep_view(*input);
  }
  keep_view(*call.outputs[0]);
  call_.inputs = views_.data();
  call_.outputs = &views_.back();
  if (call.slot == TENON_SLOT_MAP) {
    tenon_map_params params = *call.params.map;
    params.shape = keep(params.shape, params.rank);
    params.instructions = keep(params.instructions, params.instruction_count);
    params.scalars = keep(params.scalars, params.scalar_count);
    params.results = keep(params.results, call.output_count);
    call_.params.map = keep(&params, 1);
  }
}

}  // namespace queued
