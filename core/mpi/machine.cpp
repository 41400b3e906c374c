// A rank's share of its machine.
#include <sched.h>
#include <strings.h>

#include <array>
#include <tenon/mpi.hpp>
#include <tenon/runtime.hpp>

#include "mpi/channel.hpp"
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
  const Cores own = own_cores();
  std::vector<Cores> allowed(channel.local_size());
  MPI_Allgather(&own, sizeof own, MPI_BYTE, allowed.data(), sizeof own, MPI_BYTE,
                channel.machine());
  std::string& threads = config.params["threads"];
  if (threads.empty() || strcasecmp(threads.c_str(), "auto") == 0) {
    threads = std::to_string(deal_cores(allowed, platform::cpu_quota("/"))[channel.local_rank()]);
  }
  return config;
}

}  // namespace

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
