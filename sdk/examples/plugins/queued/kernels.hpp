// What would run on the device: plain loops over float64.
#pragma once

#include <tenon/plugin.h>

namespace queued {

/// What the kernels take. "software" keeps `auto` from choosing a device that is only emulated.
inline constexpr const char* capabilities = R"({
  "software": true, "dtypes": ["float64"], "strided": true,
  "map": {"ops": ["add", "subtract", "multiply", "divide", "negative", "abs", "sqrt"],
          "reductions": ["sum"]}})";

void map(const tenon_call& call);
void matmul(const tenon_call& call);

}  // namespace queued
