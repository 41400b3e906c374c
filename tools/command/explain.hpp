// What ran where, and why.
#pragma once

#include <functional>
#include <string>
#include <tenon/runtime.hpp>
#include <vector>

#include "output.hpp"

namespace tenon::command {

/// The kernel calls that `work` causes. It must synchronise its results, which may be deferred.
std::vector<CallRecord> record_calls(const Runtime& runtime, const std::function<void()>& work);

std::string calls_as_text(const std::vector<CallRecord>& calls, std::string_view indent = "");
Json calls_as_json(const std::vector<CallRecord>& calls);

}  // namespace tenon::command
