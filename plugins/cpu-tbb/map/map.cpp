#include "map/map.hpp"

#include <algorithm>
#include <cstdlib>
#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/view.hpp>

#include "map/evaluator.hpp"
#include "map/reduce.hpp"

namespace tenon::cpu::map {
namespace {

bool is_uniform(const tenon_view& view) {
  return std::all_of(view.strides, view.strides + view.rank,
                     [](std::int64_t stride) { return stride == 0; });
}

/// Runs a small call of one op on dense inputs and scalars, with no plan at all. False for others.
bool run_directly(Device& device, const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  const tenon_view& output = *call.outputs[0];
  const int last = params.instruction_count - 1;
  const tenon_instruction& instruction = params.instructions[last];
  if (instruction.op <= TENON_OP_INDEX || !plugin::is_dense(output)) {
    return false;
  }
  const Operation& operation = device.map_kernels.operation(params.instructions, last);
  const std::int64_t count = tenon_view_numel(&output);
  if (count > task_cost / operation.cost / 4) {
    return false;
  }
  std::array<Operand, 3> operands;
  alignas(64) std::array<std::array<std::byte, chunk * max_itemsize>, 3> scalars;
  for (int k = 0; k < operation.arity; ++k) {
    const tenon_instruction& source = params.instructions[instruction.args[k]];
    const tenon_view* input = source.op == TENON_OP_INPUT ? call.inputs[source.args[0]] : nullptr;
    if (input != nullptr && plugin::is_dense(*input)) {
      operands[k] = {tenon_view_data(input)};
    } else if (input != nullptr ? is_uniform(*input) : source.op == TENON_OP_SCALAR) {
      const void* element =
          input != nullptr ? tenon_view_data(input) : &params.scalars[source.args[0]];
      fill(scalars[k].data(), element, chunk, itemsize(operation.operands[k]));
      operands[k] = {scalars[k].data(), Operand::uniform};
    } else {
      return false;
    }
  }
  device.map_kernels.apply(operation, tenon_view_data(&output), operands.data(), count);
  return true;
}

/// Whether every operand can be read or written in place along this axis.
bool is_contiguous(const Loop::Axis& axis) {
  return axis.strides[index_track] == 0 &&
         std::ranges::all_of(axis.strides,
                             [](std::int64_t stride) { return stride == 0 || stride == 1; });
}

/// Orders the axes as the output lies in memory, and chooses the tiles.
Tiling plan_tiles(Loop& loop, const Program& program) {
  std::ranges::sort(loop, std::greater{},
                    [](const Loop::Axis& axis) { return std::abs(axis.strides[output_track]); });
  loop.coalesce();
  const std::optional<int> transposed = transposed_axis(loop);
  if (transposed) {
    std::rotate(loop.begin() + *transposed, loop.begin() + *transposed + 1, loop.end() - 1);
  }
  const int rank = loop.rank();
  Tiling tiling(loop);
  if (transposed) {
    constexpr std::int64_t tile_bytes = 16 << 10;
    constexpr std::int64_t run_bytes = 256;
    tiling.grow(rank - 2, run_bytes / program.widest());
    tiling.cover(0, rank, tile_bytes / program.widest());
    return tiling;
  }
  // A tile within one row reads broadcast and sliced inputs in place.
  constexpr std::int64_t long_row = 256;
  const bool within_row = rank > 0 && loop[rank - 1].size >= long_row;
  // Where nothing is staged, a tile need not fit in the cache.
  const bool unstaged = program.steps().empty() || (within_row && is_contiguous(loop[rank - 1]));
  constexpr std::int64_t unstaged_bytes = 64 << 10;
  tiling.cover(within_row ? rank - 1 : 0, rank,
               unstaged ? unstaged_bytes / program.widest() : program.block());
  return tiling;
}

/// Runs a program that only names an input or a scalar.
void copy_tiles(const Leaf& leaf, const Tiling& tiling, std::byte* output, std::int64_t begin,
                std::int64_t end) {
  for (std::int64_t number = begin; number < end; ++number) {
    const Tile tile = tiling.tile(number);
    Transfer transfer = tiling.transfer(tile, output_track, leaf.track);
    std::byte* target = output + (tile.offsets[output_track] * leaf.itemsize);
    if (leaf.data == nullptr) {
      write_offsets(transfer, reinterpret_cast<std::int64_t*>(target), tile.offsets[index_track]);
    } else {
      copy(transfer, target, leaf.data + (tile.offsets[leaf.track] * leaf.itemsize), leaf.itemsize);
    }
  }
}

void compute_tiles(Device& device, const Program& program, const Tiling& tiling, std::byte* output,
                   std::int64_t begin, std::int64_t end) {
  const std::int64_t itemsize = program.result_itemsize();
  const bool in_place = tiling.layout(output_track) == Layout::packed;
  Evaluator evaluator(device, program, tiling);
  Workspace results(device.pool, in_place ? 0 : tiling.tile_size() * itemsize);
  for (std::int64_t number = begin; number < end; ++number) {
    const Tile tile = tiling.tile(number);
    std::byte* target = output + (tile.offsets[output_track] * itemsize);
    if (in_place) {
      evaluator.evaluate(tile, target);
    } else {
      Transfer transfer = tiling.transfer(tile, output_track, packed_track);
      copy(transfer, target, evaluator.evaluate(tile, results.data()), itemsize);
    }
  }
}

[[gnu::noinline]] void run_by_tiles(Device& device, const tenon_call& call) {
  const Program program(device.map_kernels, call, plugin::dtype(*call.outputs[0]));
  Loop loop(first_input_track + call.input_count);
  push_axes(loop, call, ~0U);
  const Tiling tiling = plan_tiles(loop, program);
  auto* output = static_cast<std::byte*>(tenon_view_data(call.outputs[0]));
  const std::int64_t grain = divide_up(task_cost, tiling.tile_size() * program.cost());
  device.threads.parallel_for(tiling.count(0, loop.rank()), grain,
                              [&](std::int64_t begin, std::int64_t end) {
                                if (program.steps().empty()) {
                                  copy_tiles(program.leaves()[0], tiling, output, begin, end);
                                } else {
                                  compute_tiles(device, program, tiling, output, begin, end);
                                }
                              });
}

}  // namespace

void run(Device& device, const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  if (params.instruction_count > max_instructions || call.input_count > max_inputs ||
      call.output_count != 1 || params.results[0] != params.instruction_count - 1) {
    plugin::decline("map: expected a program within the declared limits that ends in its result");
  }
  if (params.reduction != TENON_REDUCE_NONE) {
    reduce(device, call);
  } else if (!run_directly(device, call)) {
    run_by_tiles(device, call);
  }
}

}  // namespace tenon::cpu::map
