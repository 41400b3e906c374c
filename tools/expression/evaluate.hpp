// Python expressions over tensors, as `tenon eval` takes them. docs/command.md has the language.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tenon/tensor.hpp>

namespace tenon::expression {

/// New tensors are made in the current runtime. Throws the typed error of the function that failed,
/// or ValueError for a mistake in the text; the message points at the column.
Tensor evaluate(std::string_view text, const std::map<std::string, Tensor>& variables);

}  // namespace tenon::expression
