// An expression gives a tensor that can be printed, or an error that points at a column.
#include <tenon/creation.hpp>
#include <tenon/error.hpp>

#include "checks.hpp"
#include "evaluate.hpp"
#include "memory_cap.hpp"
#include "targets.hpp"

namespace tenon::fuzz {
namespace {

/// Anew each time, since a function may write to them.
std::map<std::string, Tensor> variables() {
  constexpr std::array<double, 12> reals{4, 1, -2, 1, 5, 0.5, -2, 0.5, 6, 0, -1, 3};
  constexpr std::array<std::int8_t, 3> integers{2, -1, 0};
  return {{"x", from_memory(reals.data(), 12, float64, {2, 2, 3})},
          {"m", from_memory(reals.data(), 9, float64, {3, 3})},
          {"f", from_memory(reals.data(), 3, float64, {3})},
          {"z", from_memory(reals.data(), 6, complex128, {2, 3})},
          {"i", from_memory(integers.data(), 3, int8, {3})}};
}

}  // namespace

void expression(std::string_view input) {
  const MemoryCap cap(128 << 10);
  Tensor result;
  try {
    result = expression::evaluate(input, variables());
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require_text(message, true);
    require(message.find("^ column ") != std::string_view::npos, "an error has a column", message);
    return;
  }
  unless_refused<OutOfMemoryError>([&] {
    require_text(result.numel() <= 64 ? to_string(result) : "", true);
    return true;
  });
}

}  // namespace tenon::fuzz
