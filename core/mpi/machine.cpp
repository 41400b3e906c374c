#include "mpi/machine.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <strings.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <tenon/mpi.hpp>
#include <tenon/runtime.hpp>

#include "mpi/deal.hpp"
#include "platform/cores.hpp"

namespace tenon::mpi {
namespace {

Cores own_cores() {
  Cores cores;
  std::array<cpu_set_t, sizeof(Cores) / sizeof(cpu_set_t)> sets{};
  const bool is_known = sched_getaffinity(0, sizeof sets, sets.data()) == 0;
  const auto usable = static_cast<std::size_t>(platform::usable_cores());
  for (std::size_t core = 0; core < cores.size(); ++core) {
    cores[core] = is_known ? CPU_ISSET_S(core, sizeof sets, sets.data()) : core < usable;
  }
  return cores;
}

bool sets_threads(const Config& config) {
  const auto threads = config.params.find("threads");
  return threads != config.params.end() && strcasecmp(threads->second.c_str(), "auto") != 0;
}

/// Under `auto`, a tensor's device is the CPU wherever it was computed.
bool may_be_on_first_gpu(const Tensor& x) {
  if (const std::string device = x.device(); device != "cpu") {
    return device.ends_with(":0");
  }
  const std::string backend = x.backend_type();
  return backend != "cpu-tbb" && backend != "reference";
}

void warn(const Config& config, std::string_view resource) {
  const std::string message = fmt::format(
      "mpi: the ranks of this machine compete for {}; to give each its own, choose the backend and "
      "call Tenon's mpi init() before making a tensor",
      resource);
  if (config.log) {
    config.log(LogLevel::warning, message);
  } else if (!config.sealed) {
    std::fputs(fmt::format("tenon: warning: {}\n", message).c_str(), stderr);
  }
}

/// The configuration of the runtime that `make` gives, with this rank's share.
Config with_share(const char* op, Channel& channel, const std::function<Runtime()>& make) {
  Config config;
  channel.agree(op, [&](Terms&) {
    const Runtime runtime = make();
    config = runtime.config();
    // The first takes device 0 in any case, and so need not start a driver.
    if (channel.local_rank() != 0 && !config.params.contains("device")) {
      if (const int gpu = gpu_in_turn(runtime, channel.local_rank()).value_or(0); gpu != 0) {
        config.params["device"] = std::to_string(gpu);
      }
    }
  });
  if (const int threads = share_of_cores(channel); !sets_threads(config)) {
    config.params["threads"] = std::to_string(threads);
  }
  return config;
}

}  // namespace

int share_of_cores(const Channel& channel) {
  const Cores own = own_cores();
  std::vector<Cores> allowed(channel.local_size());
  MPI_Allgather(&own, sizeof own, MPI_BYTE, allowed.data(), sizeof own, MPI_BYTE,
                channel.machine());
  return deal_cores(allowed, platform::cpu_quota("/"))[channel.local_rank()];
}

void warn_if_unshared(const Channel& channel, const Tensor& x) {
  static std::atomic<bool> has_warned_of_cores;
  static std::atomic<bool> has_counted_gpus;
  if (channel.local_rank() != 1) {
    return;
  }
  const Runtime runtime = x.runtime();
  const Config& config = runtime.config();
  if (channel.shares_cores() && !sets_threads(config) && !has_warned_of_cores.exchange(true)) {
    warn(config, "the same cores");
  }
  if (!has_counted_gpus && !config.params.contains("device") && may_be_on_first_gpu(x) &&
      !has_counted_gpus.exchange(true) && gpu_in_turn(runtime, 1).value_or(0) != 0) {
    warn(config, "its first GPU");
  }
}

Config Communicator::share_machine(Config config) const {
  // The trial runtime only counts GPUs, and should leave no message or file.
  Config quiet = config;
  quiet.log = [](LogLevel, std::string_view) {};
  quiet.trace_file.clear();
  config.params = with_share("share_machine", *channel_, [&] { return Runtime(quiet); }).params;
  return config;
}

Communicator init(const Communicator& comm) {
  Config config = with_share("init", *comm.channel_, default_runtime);
  const Runtime before = default_runtime();
  if (config.params != before.config().params) {
    config.warnings.clear();  // They have been logged.
    const Runtime shared(std::move(config));
    shared.select_backend(before.selected_backend());
    set_default_runtime(shared);
  }
  return comm;
}

}  // namespace tenon::mpi
