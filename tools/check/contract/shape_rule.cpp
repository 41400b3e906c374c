#include "contract/shape_rule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <tenon/dtype.hpp>

#include "plugins/loader.hpp"

namespace tenon::check {
namespace {

constexpr double most_elements = 1 << 22;

std::span<const std::int64_t> lengths(const tenon_result_type& type) {
  return std::span(type.shape).first(type.rank);
}

std::string defect(const tenon_result_type& type) {
  if (type.rank < 0 || type.rank > TENON_MAX_RANK || type.dtype < 0 ||
      type.dtype >= std::ssize(all_dtypes)) {
    return fmt::format("gave rank {} and dtype number {}", type.rank, type.dtype);
  }
  const auto is_negative = [](std::int64_t length) { return length < 0; };
  return std::ranges::any_of(lengths(type), is_negative) ? "gave a negative length" : "";
}

bool is_same(const tenon_result_type& a, const tenon_result_type& b) {
  return a.dtype == b.dtype && a.rank == b.rank && std::ranges::equal(lengths(a), lengths(b));
}

}  // namespace

Ruling ask_shape_rule(const tenon_plugin& table, const tenon_call& call, tenon_result_type& result,
                      tenon_error* error) {
  const auto ops = core::named_ops(table);
  const std::string_view name = call.params.named->name;
  const auto rule = (*std::ranges::find(ops, name, &tenon_named_op::name))->shape_rule;
  if (rule == nullptr) {
    return {.accepted = true};
  }
  tenon_result_type again = result;
  const bool accepted = rule(&call, &result, error) == TENON_OK;
  if (const std::string wrong = accepted ? defect(result) : ""; !wrong.empty()) {
    return {.breach = wrong};
  }
  if (accepted != (rule(&call, &again, error) == TENON_OK) ||
      (accepted && !is_same(result, again))) {
    return {.breach = "gave two answers to one question"};
  }
  if (!accepted) {
    return {.breach = error->message[0] == '\0' ? "refused without a reason" : ""};
  }
  const auto shape = lengths(result);
  return {std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()) <=
          most_elements};
}

}  // namespace tenon::check
