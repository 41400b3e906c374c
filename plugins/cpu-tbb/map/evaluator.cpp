#include "map/evaluator.hpp"

#include <algorithm>

#include "map/kernels/strided.hpp"

namespace tenon::cpu::map {

Evaluator::Evaluator(Device& device, const Program& program, const Tiling& tiling,
                     const Tiling* panels)
    : kernels_(device.map_kernels),
      program_(program),
      tiling_(tiling),
      panels_(panels),
      block_(program.register_count() > 0 ? std::min(program.block(), tiling.tile_size())
                                          : tiling.tile_size()),
      register_bytes_(Workspace::padded(block_ * program.widest())),
      workspace_(device.pool, plan_memory()),
      memory_(workspace_.data()) {
  for (const Step& step : program.steps()) {
    places_[step.value] = {memory_ + (step.register_number * register_bytes_), Operand::dense, 0};
  }
}

/// Puts the leaves' copies after the registers, and returns the size of the whole.
std::int64_t Evaluator::plan_memory() {
  std::int64_t bytes = program_.register_count() * register_bytes_;
  for (const Leaf& leaf : program_.leaves()) {
    Layout layout = tiling_.layout(leaf.track);
    const bool is_result = program_.steps().empty();
    if (leaf.data == nullptr || (layout == Layout::uniform && is_result)) {
      layout = Layout::scattered;
    }
    stages_[leaf.value] = {layout, 0, bytes, nullptr};
    if (layout != Layout::packed) {
      const std::int64_t count =
          layout == Layout::uniform ? chunk : (panels_ != nullptr ? *panels_ : tiling_).tile_size();
      bytes += Workspace::padded(count * leaf.itemsize);
    }
  }
  return bytes;
}

void Evaluator::load(const Leaf& leaf, Stage& stage, const Tile& tile) {
  std::byte* buffer = memory_ + stage.buffer_offset;
  Place& place = places_[leaf.value];
  if (leaf.data == nullptr) {
    Transfer transfer = tiling_.transfer(tile, packed_track, index_track);
    write_offsets(transfer, reinterpret_cast<std::int64_t*>(buffer), tile.offsets[index_track]);
    place = {buffer, Operand::dense, leaf.itemsize};
    return;
  }
  const bool by_panel = panels_ != nullptr && stage.layout == Layout::scattered;
  const Tile& box = by_panel ? panel_ : tile;
  const std::byte* source = leaf.data + (box.offsets[leaf.track] * leaf.itemsize);
  const bool is_new = source != stage.source || box.clipped != stage.clipped;
  stage.source = source;
  stage.clipped = box.clipped;
  if (stage.layout == Layout::packed) {
    place = {source, Operand::dense, leaf.itemsize};
  } else if (stage.layout == Layout::uniform) {
    if (is_new) {
      fill(buffer, source, chunk, leaf.itemsize);
    }
    place = {buffer, Operand::uniform, 0};
  } else {
    if (is_new) {
      Transfer transfer = tiling_.transfer(box, packed_track, leaf.track);
      copy(transfer, buffer, source, leaf.itemsize);
    }
    const std::int64_t position = by_panel ? tiling_.position_in(box, tile) : 0;
    place = {buffer + (position * leaf.itemsize), Operand::dense, leaf.itemsize};
  }
}

void Evaluator::run_block(std::byte* target, std::int64_t start, std::int64_t count) {
  const auto steps = program_.steps();
  for (const Step& step : steps) {
    std::array<Operand, 3> operands;
    for (int k = 0; k < step.operation->arity; ++k) {
      const Place& place = places_[step.operands[k]];
      operands[k] = {place.data + (start * place.advance), place.mask};
    }
    std::byte* result =
        &step == &steps.back() ? target : memory_ + (step.register_number * register_bytes_);
    kernels_.apply(*step.operation, result, operands.data(), count);
  }
}

const std::byte* Evaluator::evaluate(const Tile& tile, std::byte* target) {
  if (panels_ != nullptr) {
    panel_ = panels_->tile(panels_->number_around(tile));
  }
  for (const Leaf& leaf : program_.leaves()) {
    load(leaf, stages_[leaf.value], tile);
  }
  if (program_.steps().empty()) {
    return places_[0].data;
  }
  const std::int64_t itemsize = program_.result_itemsize();
  for (std::int64_t start = 0; start < tile.size; start += block_) {
    run_block(target + (start * itemsize), start, std::min(block_, tile.size - start));
  }
  return target;
}

}  // namespace tenon::cpu::map
