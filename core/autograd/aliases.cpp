// One rule for every view, from its geometry alone, and one for every write through a view.
#include "autograd/aliases.hpp"

#include <tenon/creation.hpp>

#include "autograd/geometry.hpp"
#include "autograd/record.hpp"
#include "autograd/rule.hpp"
#include "ops/views.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// Where windows overlap, a slice at a time: there are few of those, and each is large.
void add_at_place(const Tensor& total, const View& place, const Tensor& gradient) {
  const std::optional<int> axis = repeating_axis(place);
  if (!axis) {
    const Tensor target = at_place(total, place);
    add(target, gradient, target);
    return;
  }
  for (std::int64_t k = 0; k < place.shape[*axis]; ++k) {
    add_at_place(total, narrowed(place, *axis, k, 1), stretch(gradient, *axis, k, k + 1));
  }
}

/// Sums over the axes that are broadcast, which `place` then has at length 1.
Tensor without_repeats(const Tensor& gradient, View& place) {
  Shape axes;
  for (int axis = 0; axis < place.rank(); ++axis) {
    if (place.strides[axis] == 0 && place.shape[axis] != 1) {
      axes.push_back(axis);
      place.shape[axis] = 1;
    }
  }
  return axes.empty() ? gradient : wide_sum(gradient, axes, true);
}

/// Whether it has every element once, or the same part of every complex one.
bool rearranges(const View& place, const Form& whole) {
  bool is_even = true;
  for (int axis = 0; axis < place.rank(); ++axis) {
    is_even = is_even && (place.shape[axis] == 1 || place.strides[axis] % 2 == 0);
  }
  return (place.dtype == whole.dtype || (is_complex(whole.dtype) && is_even)) &&
         place.numel() == count(whole.shape) && !repeating_axis(place);
}

Tensor arranged_back(Tensor gradient, const View& place, const Form& whole) {
  if (!place.is_dense()) {
    for (int axis = 0; axis < place.rank(); ++axis) {
      if (place.strides[axis] < 0) {
        gradient = flip(gradient, axis);
      }
    }
    gradient = transpose(gradient, axes_by_stride(place));
  }
  if (gradient.shape() != whole.shape) {
    gradient = reshape(gradient, whole.shape);
  }
  const bool is_imaginary = place.dtype != whole.dtype && place.offset % itemsize(whole.dtype) != 0;
  return is_imaginary ? make_complex(0, gradient) : gradient;
}

void pass_through_view(Pass& pass, View place) {
  if (place.numel() == 0) {
    pass.give_zeros(0);
    return;
  }
  Tensor gradient = without_repeats(pass.take_gradient(), place);
  if (rearranges(place, pass.form(0))) {
    pass.give(0, arranged_back(std::move(gradient), place, pass.form(0)));
  } else {
    add_at_place(pass.total(0), place, gradient);
  }
}

Edge view_edge(Edge whole, View place, const TensorData& view) {
  const Tensor handle = Internal::share(view);
  const auto node =
      rule(make_request("a view", TENON_SLOT_MAP, {&handle}), {},
           [place = std::move(place)](Pass& pass) { pass_through_view(pass, place); });
  node->inputs.push_back(std::move(whole));
  return node->add_output(view.shape, view.dtype);
}

/// Straight to the base as it is now.
Edge edge_to_root(const TensorData& view) {
  if (std::optional<View> place = place_within(*view.root, view)) {
    return view_edge(view.root->edge, std::move(*place), view);
  }
  return dead_end(
      view,
      "a view has no derivative, since it leaves its base, or that is not contiguous or "
      "has been converted; take it anew, from a copy if need be");
}

void record_view(const TensorData& source, TensorData& view) {
  view.generation = view.root->generation;
  if (std::optional<View> place = place_within(source, view)) {
    view.edge = view_edge(edge_of(source), std::move(*place), view);
    return;
  }
  // Which of a broadcast's repeats was meant cannot be told from the address.
  if (&source != view.root && source.edge) {
    node_of(source.edge).is_bypassed = true;
  }
  view.edge = edge_to_root(view);
}

/// Its inputs are the base as it was, and the value.
void pass_through_write(Pass& pass, const View& place, bool is_whole) {
  if (is_whole) {
    if (pass.wants(0)) {
      pass.give_zeros(0);
    }
    if (pass.wants(1)) {
      pass.give(1, pass.take_gradient());
    }
    return;
  }
  // A run of small writes hands one tensor along, and each touches only its own part of it.
  Tensor gradient = pass.take_gradient();
  if (pass.wants(0) || !gradient.is_contiguous()) {
    gradient = owned(std::move(gradient));
  }
  if (pass.wants(1)) {
    pass.give(1, pass.wants(0) ? copy(at_place(gradient, place)) : at_place(gradient, place));
  }
  if (pass.wants(0)) {
    at_place(gradient, place).assign(0);
    pass.give(0, std::move(gradient));
  }
}

}  // namespace

Tensor stretch(const Tensor& x, int axis, std::int64_t start, std::int64_t end) {
  return view_of(x, narrowed(data(x), axis, start, end - start));
}

Edge edge_of(const TensorData& tensor) {
  if (!tensor.is_tracked()) {
    return {};
  }
  const bool is_current = tensor.edge && tensor.generation == tensor.root->generation;
  return is_current ? tensor.edge : edge_to_root(tensor);
}

Tensor view_of(const Tensor& x, View view) {
  const TensorData& source = data(x);
  Tensor result = Internal::tensor(std::move(view), source.placement);
  TensorData& made = Internal::data(result);
  made.is_writable = source.is_writable;
  made.is_element_copy = source.is_element_copy;
  if (made.storage != source.storage) {
    return result;
  }
  // Even without gradients: a later write to the view may bring them to the base.
  made.base = source.base.defined() ? source.base : x;
  const bool follows_base =
      !source.root->base.defined() && part_dtype(made.dtype) == part_dtype(source.dtype);
  const bool is_tracked = source.is_tracked();
  if (is_tracked && !is_grad_enabled()) {
    return result;
  }
  if (follows_base) {
    made.root = source.root;
  }
  if (is_tracked && follows_base) {
    record_view(source, made);
  } else if (is_tracked) {
    deny_gradient(result, "a view as another dtype");
  }
  return result;
}

Overwrite::Overwrite(const Request& request, const Tensor& target, bool reads_target)
    : request_(request), target_(target), reads_target_(reads_target) {
  const TensorData& tensor = data(target);
  const TensorData& root = *tensor.root;
  if (root.base.defined()) {
    fail<GradientError>(
        "{}: cannot record a write to a view that was made under no_grad, or as another dtype",
        request.op());
  }
  if (root.edge && node_of(root.edge).is_leaf) {
    fail<GradientError>(
        "{}: cannot write to {}a leaf that requires gradients; do it under no_grad, or to a copy",
        request.op(), &root == &tensor ? "" : "a view of ");
  }
  std::optional<View> place = place_within(root, tensor);
  if (!place || repeating_axis(*place)) {
    fail<GradientError>("{}: cannot record a write to a view with these strides; write to a copy",
                        request.op());
  }
  place_ = std::move(*place);
}

void Overwrite::finish(Edge value) {
  TensorData& tensor = Internal::data(target_);
  TensorData& root = *tensor.root;
  if (!root.edge && !value) {
    return;  // A view of what was a leaf, and no longer requires gradients.
  }
  const bool is_whole = same_elements(root, tensor);
  const auto node = rule(request_, {}, [place = std::move(place_), is_whole](Pass& pass) {
    pass_through_write(pass, place, is_whole);
  });
  node->inputs.push_back(is_whole && reads_target_ ? Edge() : root.edge);
  node->inputs.push_back(std::move(value));
  root.edge = node->add_output(root.shape, root.dtype);
  ++root.generation;
  if (&root != &tensor) {
    tensor.edge = edge_to_root(tensor);
    tensor.generation = root.generation;
  }
}

}  // namespace tenon::core
