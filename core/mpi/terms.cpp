#include "mpi/terms.hpp"

#include <algorithm>

namespace tenon::mpi {

void add_form(Terms& terms, DType dtype, const Shape& shape, const Shape& free_axes,
              const std::string& of) {
  std::string lengths;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_free = std::ranges::count(free_axes, static_cast<std::int64_t>(axis)) != 0;
    lengths += axis == 0 ? "" : ", ";
    lengths += is_free ? "any" : std::to_string(shape[axis]);
  }
  terms.push_back({"dtype" + of, std::string(name(dtype)), ErrorKind::dtype});
  terms.push_back(
      {"shape" + of, "(" + lengths + (shape.size() == 1 ? ",)" : ")"), ErrorKind::shape});
}

}  // namespace tenon::mpi
