#include <tenon/views.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {

void add_views(Table& table) {
  table.add("reshape(x|a, shape)", "The elements in row-major order, in another shape.", reshape);
  table.add("transpose|permute_dims(x|a, axes|axis=None)",
            "A view with the axes in the given order; by default reversed.", transpose);
  table.add("swapaxes(x|a, axis1, axis2)", "A view with two axes exchanged.", swapaxes);
  table.add("flip(x|m|a, axis|axes=None)", "A view reversed along some axes; by default all.",
            flip);
  table.add("broadcast_to(x|array, shape)", "A read-only view in which elements repeat.",
            broadcast_to);
  table.add("squeeze(x|a, axis|axes=None)", "A view without some axes of length 1; by default all.",
            squeeze);
  table.add("expand_dims(x|a, axis=0)", "A view with more axes of length 1.", expand_dims);
  table.add("diagonal(x|a, offset=0, axis1=0, axis2=1)",
            "A view of a diagonal of two axes, as the last axis.", diagonal);
  table.add("real(x|val)", "A view of the real parts.", real);
  table.add("imag(x|val)", "A view of the imaginary parts.", imag);
}

}  // namespace tenon::functions
