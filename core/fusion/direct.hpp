// The short way for a small step, where the bookkeeping would cost more than the work.
#pragma once

#include "fusion/step.hpp"
#include "routing/request.hpp"
#include "tensor/write.hpp"

namespace tenon::core {

/// Below this many elements, a pass over host memory costs less than recording the op.
inline constexpr std::int64_t fewest_deferred = 4096;
/// So it does for a result of fewer bytes, unless an operand is deferred already.
inline constexpr std::int64_t fewest_deferred_bytes = 64 << 10;

/// The commonest small call, with no step made at all: a binary op that takes the dtype that both
/// tensors have. The result holds nothing unless they are also dense and of one shape, and
/// `run_directly` would have run it.
Tensor map_alike(const Request& request, const OpInfo& op, const TensorData& x,
                 const TensorData& y);

/// Runs the step if its operands are computed and on the host, and the first device of its route
/// takes it by declaration alone. False if it has to go the general way.
bool run_directly(const Request& request, const Step& step, const View& output,
                  Reduction reduction = {});
/// The same for an output that has a value, which a kernel that failed may have damaged.
bool write_directly(const Request& request, const Step& step, const View& output, Damage& damage);

}  // namespace tenon::core
