#include <algorithm>
#include <chrono>
#include <tenon/tune.hpp>

#include "routing/profile.hpp"
#include "runtime/tune_samples.hpp"
#include "support/errors.hpp"
#include "tensor/internal.hpp"

namespace tenon {
namespace core {
namespace {

/// After a call as long as this, time grows in proportion to the work.
constexpr double longest_call = 0.02;
constexpr std::int64_t fewest_elements = 16;

double seconds_for(Device& device, const std::function<void()>& call, int times) {
  const auto start = std::chrono::steady_clock::now();
  for (int n = 0; n < times; ++n) {
    call();
  }
  device.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The best of a few batches, in which short calls queue up as they would in a program.
double seconds_per_call(Device& device, const std::function<void()>& call) {
  seconds_for(device, call, 1);  // Compiles the kernel, moves the operands and fills the pools.
  const double single = seconds_for(device, call, 1);
  const int batch = static_cast<int>(std::clamp(5e-4 / single, 1.0, 100.0));
  double best = single;
  for (int round = 0; round < (single < longest_call ? 5 : 1); ++round) {
    best = std::min(best, seconds_for(device, call, batch) / batch);
  }
  return best;
}

TransferCost transfer_cost(Device& device, std::int64_t bytes,
                           const std::function<void(std::int64_t)>& move) {
  const double latency = seconds_per_call(device, [&] { move(1); });
  const double whole = seconds_per_call(device, [&] { move(bytes); });
  return {latency, static_cast<double>(bytes) / std::max(whole - latency, whole / 2)};
}

class Tuner {
 public:
  Tuner(const Config& config, const TuneOptions& options)
      : runtime_(config), host_(Internal::host(runtime_)), options_(options) {}

  Profile run() {
    const Preferences& preferences = host_.preferences();
    named_ = host_.find_available("tune", host_.config().backend);
    Profile profile{describe_machine(host_.threads()), describe_plugins(preferences)};
    std::vector<Device*> devices = preferences.on_host;
    devices.insert(devices.end(), preferences.with_own_memory.begin(),
                   preferences.with_own_memory.end());
    for (Device* device : devices) {
      profile.backends.push_back({device->backend(), describe_hardware(*device), excuse(*device)});
      steps_ += profile.backends.back().skipped.empty() ? 2 * family_names.size() : 0;
    }
    for (std::size_t n = 0; n < devices.size(); ++n) {
      if (profile.backends[n].skipped.empty()) {
        measure(*devices[n], profile.backends[n]);
      }
    }
    announce("");
    return profile;
  }

 private:
  /// Empty if the device is to be measured.
  std::string excuse(Device& device) const {
    const Preferences& preferences = host_.preferences();
    if (!device.available()) {
      return "it is unavailable: " + device.problem();
    }
    if (named_ != nullptr && named_->backend() == device.backend()) {
      return {};
    }
    if (&device == &preferences.reference() && preferences.on_host.size() > 1) {
      return "it only serves as a fallback";
    }
    const bool is_software = device.has_own_memory() && device.declared().summary.software;
    return is_software ? "it is a software device" : "";
  }

  void announce(std::string_view next) {
    if (options_.progress) {
      options_.progress(steps_ == 0 ? 1 : static_cast<double>(done_) / steps_, next);
    }
    ++done_;
  }

  void measure(Device& device, BackendProfile& profile) {
    const Use scope = Internal::use(runtime_, {&host_, &device});
    for (std::size_t family = 0; family < family_names.size(); ++family) {
      for (const DType dtype : {float32, float64}) {
        announce(fmt::format("{} {} {}", device.backend(), family_names[family], dtype));
        std::vector<Timing> timings = timings_of(device, static_cast<Family>(family), dtype);
        if (!timings.empty()) {
          const double least = timings.front().seconds;
          profile.launch_seconds =
              profile.throughputs.empty() ? least : std::min(least, profile.launch_seconds);
          profile.throughputs.push_back({std::string(family_names[family]), dtype, timings});
        }
      }
    }
    if (device.has_own_memory()) {
      measure_transfers(device, profile);
    }
    device.empty_cache();
  }

  std::vector<Timing> timings_of(Device& device, Family family, DType dtype) {
    std::vector<Timing> timings;
    // The time of a plain pass jumps at each cache's size. The other families need square sizes.
    const int step = family < Family::sort ? 2 : 4;
    for (std::int64_t elements = fewest_elements; elements <= options_.most_elements;
         elements *= step) {
      try {
        const Sample sample = samples_.make(family, dtype, elements);
        timings.push_back({sample.work, seconds_per_call(device, sample.call)});
      } catch (const FallbackError&) {
        // It may decline only what is too small for it.
        if (timings.empty() && elements < 65'536) {
          continue;
        }
        break;
      } catch (const OutOfMemoryError&) {
        break;
      } catch (const PluginError& error) {
        host_.reporter().warn_once(fmt::format("auto will keep {} {} from {}: {}", dtype,
                                               family_names[static_cast<std::size_t>(family)],
                                               device.backend(), error.what()));
        return {};
      }
      if (timings.back().seconds > longest_call) {
        break;
      }
    }
    return timings;
  }

  void measure_transfers(Device& device, BackendProfile& profile) const {
    const auto limit = static_cast<std::int64_t>(device.memory_limit());
    const std::int64_t bytes =
        std::min({std::min<std::int64_t>(options_.most_elements, 1 << 22) * 4,
                  device.declared().max_buffer_bytes,
                  limit > 1 ? limit / 2 : std::numeric_limits<std::int64_t>::max()});
    const Buffer buffer = Buffer::on_device(device, bytes);
    const std::vector<std::byte> source(bytes);
    profile.to_device = transfer_cost(device, bytes, [&](std::int64_t size) {
      device.upload(buffer.get(), 0, source.data(), size);
    });
    profile.to_host = transfer_cost(device, bytes, [&](std::int64_t size) {
      device.download(Buffer::on_heap(size, 1).get(), buffer.get(), 0, size);
    });
  }

  Runtime runtime_;
  Host& host_;
  const TuneOptions& options_;
  Device* named_ = nullptr;
  Samples samples_;
  std::size_t steps_ = 0;
  std::size_t done_ = 0;
};

}  // namespace
}  // namespace core

Profile tune(const Config& config, const TuneOptions& options) {
  if (options.most_elements < core::fewest_elements) {
    core::fail<ValueError>("tune: expected at least {} elements, got {}", core::fewest_elements,
                           options.most_elements);
  }
  // Each call runs at once, and where it is sent or not at all.
  Config strict = config;
  strict.on_fallback = FallbackPolicy::error;
  strict.fusion = false;
  strict.log_routing = false;
  strict.trace_file.clear();
  strict.small_tensor_threshold = 0;  // This also sets an older profile aside.
  return core::Tuner(strict, options).run();
}

}  // namespace tenon
