// A short way to a kernel, for calls that leave routing nothing to decide: the operands are on the
// host, and so is the one backend that would get them.
#pragma once

#include <initializer_list>

#include "routing/request.hpp"

namespace tenon::core {

struct PlainCall {
  tenon_slot slot;
  DType values;  ///< The dtype that the backend has to declare for the slot.
  std::initializer_list<const View*> inputs;  ///< At most three.
  const void* params = nullptr;
  const Shape* output_shape = nullptr;  ///< If the kernel sees the result in another shape.
};

/// The kernel's one output as a new tensor. Holds nothing if the call has to go the general way,
/// which is also where a failure is reported.
Tensor compute_at_once(const Request& request, const PlainCall& call, const Shape& shape,
                       DType dtype);

/// For a scatter that is not recorded, and whose inputs do not overlap `target`. False if it has to
/// go the general way.
bool scatter_at_once(const Request& request, const PlainCall& call, const View& target);

}  // namespace tenon::core
