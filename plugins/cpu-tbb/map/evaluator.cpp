#include "map/evaluator.hpp"

#include <algorithm>
#include <bit>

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
      copy(transfer, buffer, source, leaf.itemsize, kernels_.moves(leaf.itemsize));
    }
    const std::int64_t position = by_panel ? tiling_.position_in(box, tile) : 0;
    place = {buffer + (position * leaf.itemsize), Operand::dense, leaf.itemsize};
  }
}

void Evaluator::run_steps(std::span<const Step> steps, std::int64_t start, std::int64_t skipped,
                          std::int64_t count) const {
  const auto address = [&](std::uint8_t value, DType dtype) {
    const Place& place = places_[value];
    const std::byte* data = place.data + (start * place.advance);
    return skipped == 0 ? data : data + ((skipped & place.mask) * itemsize(dtype));
  };
  for (const Step& step : steps) {
    const Operation& operation = *step.operation;
    std::array<Operand, 3> operands;
    for (int k = 0; k < operation.arity; ++k) {
      operands[k] = {address(step.operands[k], operation.operands[k]),
                     places_[step.operands[k]].mask};
    }
    kernels_.apply(operation, const_cast<std::byte*>(address(step.value, operation.result)),
                   operands.data(), count - skipped);
  }
}

std::int64_t Evaluator::run_chain(const Chain& chain, std::int64_t start,
                                  std::int64_t count) const {
  constexpr std::int64_t prefetch_distance = 2048;
  const int shift = std::countr_zero(
      static_cast<std::uint64_t>(itemsize(program_.steps()[chain.first_step].operation->result)));
  const std::int64_t bytes = (count << shift) & -chain.kernel->strip_bytes;
  std::array<Link, 2 * Chains::max_links> links;
  std::size_t length = 0;
  const Traffic traffic = program_.traffic();
  for (const PlannedLink& link : program_.chains().links(chain)) {
    static constexpr std::array<std::array<Source, 2>, 2> sources{
        {{Source::uniform, Source::dense}, {Source::uniform_real, Source::dense_real}}};
    const Place& place = places_[link.value];
    const std::byte* data = place.data + (start * place.advance);
    if (traffic != Traffic::cached && place.advance != 0 && !link.is_real &&
        link.action != Action::store) {
      links[length++] = {Action::prefetch, Source::dense, data + prefetch_distance};
    }
    links[length++] = {link.action, sources[link.is_real ? 1 : 0][place.mask & 1], data};
  }
  if (Link& last = links[length - 1]; traffic == Traffic::streamed &&
                                      chain.end_step == program_.steps().size() &&
                                      reinterpret_cast<std::uintptr_t>(last.data) % 64 == 0) {
    last.action = Action::stream;
  }
  chain.kernel->run({links.data(), length}, bytes);
  return bytes >> shift;
}

void Evaluator::run_block(std::int64_t start, std::int64_t count) const {
  const std::span<const Step> steps = program_.steps();
  std::size_t next = 0;
  for (const Chain& chain : program_.chains().all()) {
    run_steps(steps.subspan(next, chain.first_step - next), start, 0, count);
    if (const std::int64_t done = run_chain(chain, start, count); done < count) {
      run_steps(steps.subspan(chain.first_step, chain.end_step - chain.first_step), start, done,
                count);
    }
    next = chain.end_step;
  }
  run_steps(steps.subspan(next), start, 0, count);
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
  places_[program_.steps().back().value] = {target, Operand::dense, program_.result_itemsize()};
  for (std::int64_t start = 0; start < tile.size; start += block_) {
    run_block(start, std::min(block_, tile.size - start));
  }
  return target;
}

}  // namespace tenon::cpu::map
