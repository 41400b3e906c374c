#include "linalg/product.hpp"

#include <cstdlib>
#include <string_view>
#include <utility>

namespace tenon::cpu::linalg {
namespace {

/// Joins `inner` to `outer` if one loop can do for both.
bool merge(Axis& outer, const Axis& inner) {
  const bool joins = outer.a == inner.a * inner.size && outer.b == inner.b * inner.size &&
                     outer.c == inner.c * inner.size;
  if (joins || outer.size == 1) {
    outer = {outer.size * inner.size, inner.a, inner.b, inner.c};
    return true;
  }
  return false;
}

/// Adds the result's next axis, outermost first.
void append(Product& product, const Axis& axis) {
  if (axis.size != 1 &&
      (product.outer_rank == 0 || !merge(product.outer[product.outer_rank - 1], axis))) {
    product.outer[product.outer_rank++] = axis;
  }
}

Axis take(Product& product, int index) {
  const Axis axis = product.outer[index];
  --product.outer_rank;
  for (int later = index; later < product.outer_rank; ++later) {
    product.outer[later] = product.outer[later + 1];
  }
  return axis;
}

/// Takes the longest axis along which one operand stands still.
Axis take_longest(Product& product, int64_t Axis::* still) {
  int best = -1;
  for (int index = 0; index < product.outer_rank; ++index) {
    const Axis& axis = product.outer[index];
    if (axis.*still == 0 && (best < 0 || axis.size >= product.outer[best].size)) {
      best = index;
    }
  }
  return best < 0 ? Axis{} : take(product, best);
}

void swap_operands(Product& product) {
  product.block.swap_operands();
  for (int index = 0; index < product.outer_rank; ++index) {
    std::swap(product.outer[index].a, product.outer[index].b);
  }
}

/// Picks n, m and the batch among the result's axes, by their strides alone.
void assign_roles(Product& product) {
  if (product.outer_rank == 0) {
    return;
  }
  const int last = product.outer_rank - 1;
  if (product.outer[last].a != 0 && product.outer[last].b == 0) {
    swap_operands(product);
  }
  Block& block = product.block;
  block.n = product.outer[last].a == 0 ? take(product, last) : take_longest(product, &Axis::a);
  block.m = take_longest(product, &Axis::b);
  if (product.outer_rank > 0) {
    block.batch = take(product, product.outer_rank - 1);
  }
}

Block operands(const tenon_call& call) {
  const tenon_view* a = call.inputs[0];
  const tenon_view* b = call.inputs[1];
  return {plugin::dtype(*a), plugin::dtype(*b), tenon_view_data(a), tenon_view_data(b),
          tenon_view_data(call.outputs[0])};
}

int64_t stride_of(char label, std::string_view labels, const tenon_view& view) {
  const std::size_t axis = labels.find(label);
  return axis == std::string_view::npos ? 0 : view.strides[axis];
}

std::optional<Axis> summed_axis(const tenon_call& call) {
  const tenon_einsum_params& labels = *call.params.einsum;
  const tenon_view& a = *call.inputs[0];
  std::array<Axis, TENON_MAX_RANK> axes;
  int count = 0;
  for (int axis = 0; axis < a.rank; ++axis) {
    const char label = labels.left[axis];
    if (a.shape[axis] == 1 ||
        std::string_view(labels.output).find(label) != std::string_view::npos) {
      continue;
    }
    // Kept in the order of a's memory, which need not be that of its labels.
    int place = count++;
    for (; place > 0 && std::abs(axes[place - 1].a) < std::abs(a.strides[axis]); --place) {
      axes[place] = axes[place - 1];
    }
    axes[place] = {a.shape[axis], a.strides[axis], stride_of(label, labels.right, *call.inputs[1])};
  }
  Axis sum;
  for (int index = 0; index < count; ++index) {
    if (!merge(sum, axes[index])) {
      return std::nullopt;
    }
  }
  return sum;
}

}  // namespace

int64_t Product::block_count() const {
  int64_t count = 1;
  for (const Axis& axis : outer_axes()) {
    count *= axis.size;
  }
  return count;
}

Block Product::block_at(int64_t position) const {
  Block moved = block;
  for (int index = outer_rank - 1; position != 0; --index) {
    moved.advance(outer[index], position % outer[index].size);
    position /= outer[index].size;
  }
  return moved;
}

Product matmul_product(const tenon_call& call) {
  const tenon_view& a = *call.inputs[0];
  const tenon_view& b = *call.inputs[1];
  const tenon_view& c = *call.outputs[0];
  const int row = c.rank - 2;
  const int column = c.rank - 1;
  Product product{operands(call)};
  for (int axis = 0; axis < row; ++axis) {
    append(product, {c.shape[axis], a.strides[axis], b.strides[axis], c.strides[axis]});
  }
  append(product, {c.shape[row], a.strides[row], 0, c.strides[row]});
  append(product, {c.shape[column], 0, b.strides[column], c.strides[column]});
  product.block.k = {a.shape[column], a.strides[column], b.strides[row], 0};
  assign_roles(product);
  return product;
}

std::optional<Product> einsum_product(const tenon_call& call) {
  const std::optional<Axis> sum = summed_axis(call);
  if (!sum) {
    return std::nullopt;
  }
  const tenon_einsum_params& labels = *call.params.einsum;
  const tenon_view& c = *call.outputs[0];
  Product product{operands(call)};
  for (int axis = 0; axis < c.rank; ++axis) {
    const char label = labels.output[axis];
    append(product, {c.shape[axis], stride_of(label, labels.left, *call.inputs[0]),
                     stride_of(label, labels.right, *call.inputs[1]), c.strides[axis]});
  }
  product.block.k = *sum;
  assign_roles(product);
  return product;
}

}  // namespace tenon::cpu::linalg
