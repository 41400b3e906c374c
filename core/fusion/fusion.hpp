// How core/ops gets work done. Elementwise steps may be deferred and joined; all else runs at once.
#pragma once

#include <span>

#include "fusion/step.hpp"
#include "routing/dispatch.hpp"
#include "routing/request.hpp"

namespace tenon::core {

enum class When { may_defer, now };

/// The step's value, as a new tensor.
Tensor map(const Request& request, const Step& step, When when = When::may_defer);

/// Writes the step's value, converted, to `out`, which has its shape and may overlap its terms.
void map_into(const Request& request, const Step& step, const Tensor& out);

/// Reduces the value of a step that is not empty into the new `output`.
void map_reduce(const Request& request, const Step& step, Reduction reduction, const View& output);

/// Runs any other kernel, after computing what it reads. A call with no output elements is skipped.
/// False if the caller has to lower it onto one of `lowered_onto`.
bool run_kernel(const Request& request, const Call& call,
                std::initializer_list<tenon_slot> lowered_onto = {});

/// Whether a backend that the request may reach has this kernel. `reference` counts only when it is
/// named. If none has, the caller can lower at once, and its operands stay deferred.
bool is_offered(const Request& request, tenon_slot slot);

/// Gives a new storage that no kernel will write the backend that it is made for, and returns that.
Device& settle(const Request& request, const View& view);

}  // namespace tenon::core
