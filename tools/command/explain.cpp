#include "explain.hpp"

#include <memory>
#include <nlohmann/json.hpp>

namespace tenon::command {
namespace {

/// A backend that was offered the call gets a row. Those that were not are the same for most calls,
/// and so share the call's own.
void add_rows(std::vector<Row>& rows, const CallRecord& call) {
  const std::size_t own = rows.size();
  rows.push_back({join(call.ops), std::string(name(call.dtype)) + ' ' + to_string(call.shape),
                  call.backend + " (" + call.device + ')', call.reason});
  for (const CallRecord::Passed& passed : call.passed) {
    const std::string text = passed.backend + ' ' + passed.reason;
    if (passed.reason.starts_with("was not tried")) {
      rows[own].back() += "; " + text;
    } else if (!call.fallback) {  // A fallback's reason names them.
      rows.push_back({"", "", "", text});
    }
  }
}

}  // namespace

std::vector<CallRecord> record_calls(const Runtime& runtime, const std::function<void()>& work) {
  // Shared, because the observer outlives this function if the work throws.
  const auto calls = std::make_shared<std::vector<CallRecord>>();
  runtime.observe([calls](const CallRecord& call) { calls->push_back(call); });
  work();
  runtime.observe({});
  return std::move(*calls);
}

std::string calls_as_text(const std::vector<CallRecord>& calls, std::string_view indent) {
  if (calls.empty()) {
    return std::string(indent) + "No kernel ran.\n";
  }
  std::vector<Row> rows{{"ops", "result", "ran on", "why"}};
  for (const CallRecord& call : calls) {
    add_rows(rows, call);
  }
  return table(rows, indent);
}

Json calls_as_json(const std::vector<CallRecord>& calls) {
  Json list = Json::array();
  for (const CallRecord& call : calls) {
    Json passed = Json::array();
    for (const CallRecord::Passed& other : call.passed) {
      passed.push_back({{"backend", other.backend}, {"reason", other.reason}});
    }
    list.push_back({{"ops", call.ops},
                    {"kernel", call.slot},
                    {"dtype", name(call.dtype)},
                    {"shape", call.shape},
                    {"backend", call.backend},
                    {"device", call.device},
                    {"reason", call.reason},
                    {"fallback", call.fallback},
                    {"passed_over", passed}});
  }
  return list;
}

}  // namespace tenon::command
