#include <tenon/handles.hpp>

#include "c_api/boundary.hpp"

namespace tenon {

tenon_tensor* to_handle(Tensor tensor) { return c_api::new_handle(std::move(tensor)); }

Tensor from_handle(const tenon_tensor* handle) {
  if (handle == nullptr || !handle->tensor.defined()) {
    throw ValueError("from_handle: expected a tensor, got NULL or a plain number");
  }
  return handle->tensor;
}

}  // namespace tenon
