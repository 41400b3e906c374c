// The derivatives of gather, scatter, concatenate and stack.
#include <tenon/creation.hpp>

#include "autograd/aliases.hpp"
#include "autograd/record.hpp"
#include "autograd/rule.hpp"
#include "ops/steps.hpp"
#include "ops/take.hpp"

namespace tenon::core {
namespace {

/// Whether each value is the last to be written to its position, and so the one that stays.
Tensor is_last_write(const Tensor& places, const Shape& target, int axis) {
  const Request request = make_request("put", TENON_SLOT_SCATTER, {&places});
  Shape line = Shape::filled(target.size(), 1);
  line[axis] = places.size(axis);
  const Tensor turn = broadcast_to(positions(request, line), places.shape());
  const Tensor last = zeros(target, int64);
  scatter(request, last, places, turn, axis, false);
  return gather(request, last, places, axis) == turn;
}

/// Its inputs are the target as it was, and the values.
void pass_through_scatter(Pass& pass, int axis, bool accumulate) {
  const Tensor places = pass.saved(0);
  Tensor gradient = pass.take_gradient();
  if (pass.wants(1)) {
    const Tensor picked =
        gather(make_request("take", TENON_SLOT_GATHER, {&gradient}), gradient, places, axis);
    pass.give(
        1, accumulate ? picked : where(is_last_write(places, gradient.shape(), axis), picked, 0));
  }
  if (!pass.wants(0)) {
    return;
  }
  if (!accumulate) {
    gradient = owned(std::move(gradient));
    scatter(make_request("put", TENON_SLOT_SCATTER, {&gradient}), gradient, places,
            broadcast_to(zeros({}, gradient.dtype()), places.shape()), axis, false);
  }
  pass.give(0, std::move(gradient));
}

}  // namespace

void record_gather(const Request& request, Tensor& result, const Tensor& source,
                   const Tensor& positions, int axis) {
  if (!source.requires_grad()) {
    return;
  }
  const auto node = rule(request, {&source}, [axis](Pass& pass) {
    const Tensor gradient = pass.take_gradient();
    scatter(make_request("put", TENON_SLOT_SCATTER, {&gradient}), pass.total(0), pass.saved(0),
            gradient, axis, true);
  });
  node->save_constant(positions);
  attach(*node, result);
}

void recorded_scatter(const Request& request, const Tensor& target, const Tensor& positions,
                      const Tensor& values, int axis, bool accumulate) {
  Overwrite write(request, target, true);
  const auto node = rule(request, {&target, &values}, [axis, accumulate](Pass& pass) {
    pass_through_scatter(pass, axis, accumulate);
  });
  node->save_constant(positions);
  const GradMode unrecorded(false);
  scatter(request, target, positions, values, axis, accumulate);
  write.finish(node->add_output(target.shape(), target.dtype()));
}

void record_join(const Request& request, Tensor& result, std::span<const Tensor> pieces, int axis) {
  const bool stacks = result.rank() != pieces.front().rank();
  Shape lengths;
  for (const Tensor& piece : pieces) {
    lengths.push_back(stacks ? 1 : piece.size(axis));
  }
  const auto node = rule(request, {}, [lengths = std::move(lengths), stacks, axis](Pass& pass) {
    const Tensor gradient = pass.take_gradient();
    std::int64_t start = 0;
    for (std::size_t k = 0; k < lengths.size(); start += lengths[k++]) {
      if (pass.wants(k)) {
        const Tensor piece = stretch(gradient, axis, start, start + lengths[k]);
        pass.give(k, stacks ? squeeze(piece, axis) : piece);
      }
    }
  });
  for (const Tensor& piece : pieces) {
    node->add_input(piece);
  }
  attach(*node, result);
}

}  // namespace tenon::core
