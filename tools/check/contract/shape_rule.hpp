// Questioning the shape rule of a plugin's own op.
#pragma once

#include <tenon/plugin.h>

#include <string>

namespace tenon::check {

struct Ruling {
  bool accepted = false;
  std::string breach;  ///< What the rule did that it should not have; empty if nothing.
};

/// Stands in for the rule of the op that `call` names. It also refuses a result that is too large
/// to check.
Ruling ask_shape_rule(const tenon_plugin& table, const tenon_call& call, tenon_result_type& result,
                      tenon_error* error);

}  // namespace tenon::check
