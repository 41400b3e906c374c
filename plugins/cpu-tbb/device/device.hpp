// Everything that one opened device owns.
#pragma once

#include <tenon/plugin.h>

#include <string>

#include "device/isa.hpp"
#include "device/pool.hpp"
#include "device/threads.hpp"
#include "fft/plan_cache.hpp"
#include "map/kernels/table.hpp"

namespace tenon::cpu {

struct Device {
  explicit Device(const tenon_open_args& args)
      : isa(choose_isa(args.param(args.host, "isa"))), threads(args), pool(args.memory_limit) {}

  Isa isa;
  Threads threads;
  Pool pool;
  fourier::PlanCache fft_plans;
  map::Kernels map_kernels{isa};

  std::string capabilities;
};

}  // namespace tenon::cpu
