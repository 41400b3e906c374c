#include "fusion/map_job.hpp"

#include "fusion/layout.hpp"

namespace tenon::core {

MapJob::MapJob(const Program& program, const Sink& sink)
    : map_params_{.struct_size = sizeof map_params_,
                  .rank = static_cast<std::int32_t>(sink.shape.size()),
                  .shape = sink.shape.data(),
                  .instructions = program.instructions().data(),
                  .scalars = program.scalars().data(),
                  .results = &program.result,
                  .instruction_count = static_cast<std::int32_t>(program.instructions().size()),
                  .scalar_count = static_cast<std::int32_t>(program.scalars().size()),
                  .reduction = sink.reduction.kind,
                  .axes = sink.reduction.axes},
      reduce_params_{sizeof reduce_params_, sink.reduction.kind, sink.reduction.axes},
      labels_(program.labels()) {
  inputs_.reserve(program.inputs().size());
  for (const View& input : program.inputs()) {
    inputs_.push_back(broadcast(input, sink.shape));
  }
  map_ = {TENON_SLOT_MAP,    {inputs_.data(), inputs_.size()},
          {&sink.output, 1}, &map_params_,
          sink.in_place,     sink.is_awaited};
  const bool reduces = sink.reduction.kind != TENON_REDUCE_NONE;
  if (!sink.in_place && !reduces && !sink.output.is_dense()) {
    reorder_axes(sink.output);
  }
  const auto plain = [&](tenon_slot slot, const void* params) {
    return Call{slot, map_.inputs, map_.outputs, params, sink.in_place, sink.is_awaited};
  };

  const std::span<const tenon_instruction> code = program.instructions();
  const bool reads_input = code.front().op == TENON_OP_INPUT;
  if (reads_input && code.size() == 1) {
    forms_.push_back(reduces ? plain(TENON_SLOT_REDUCE, &reduce_params_)
                             : plain(TENON_SLOT_COPY, nullptr));
  }
  forms_.push_back(map_);
  if (reads_input && code.size() == 2 && code[1].op == TENON_OP_ABS && !reduces &&
      !(sink.in_place && may_overlap(inputs_.front(), sink.output))) {
    forms_.push_back(plain(TENON_SLOT_ABS, nullptr));
  }
}

void MapJob::reorder_axes(const View& output) {
  const Shape axes = nesting_of(output);
  for (View& input : inputs_) {
    input = reordered(input, axes);
  }
  const View& dense = dense_output_.emplace(reordered(output, axes));
  map_params_.shape = dense.shape.data();
  map_.outputs = {&dense, 1};
}

}  // namespace tenon::core
