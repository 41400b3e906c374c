#include "posing.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <span>
#include <tenon/plugin/view.hpp>

namespace tenon::bench {
namespace {

using Clock = std::chrono::steady_clock;

struct Speed {
  double launch_seconds;
  double link_bytes_per_second;
  double memory_bytes_per_second;
  double products_per_second;
};

Speed fast{5e-6, 12e9, 500e9, 5e12};
Speed slow{50e-6, 2e9, 6e9, 20e9};
Speed instant{0, 1e30, 1e30, 1e30};

const Speed& speed_of(void* device) { return *static_cast<const Speed*>(device); }

template <class Work>
tenon_status take(void* device, double seconds, const Work& work) {
  if (device == &instant) {
    return TENON_OK;
  }
  const auto end =
      Clock::now() + std::chrono::duration<double>(speed_of(device).launch_seconds + seconds);
  work();
  while (Clock::now() < end) {
  }
  return TENON_OK;
}

double bytes_in(const tenon_view* const* views, int count) {
  std::int64_t bytes = 0;
  for (const tenon_view* view : std::span(views, count)) {
    bytes += tenon_view_numel(view) * itemsize(plugin::dtype(*view));
  }
  return static_cast<double>(bytes);
}

tenon_status run(void* device, const tenon_call* call, tenon_error* /*error*/) {
  const Speed& speed = speed_of(device);
  const double bytes =
      bytes_in(call->inputs, call->input_count) + bytes_in(call->outputs, call->output_count);
  const std::int64_t products =
      call->slot == TENON_SLOT_MATMUL
          ? tenon_view_numel(call->outputs[0]) * plugin::shape(*call->inputs[0]).back()
          : 0;
  const double seconds = std::max(bytes / speed.memory_bytes_per_second,
                                  static_cast<double>(products) / speed.products_per_second);
  return take(device, seconds, [] {});
}

double on_link(void* device, std::uint64_t bytes) {
  return static_cast<double>(bytes) / speed_of(device).link_bytes_per_second;
}

template <Speed* Own>
tenon_plugin make_table(const char* name, int priority) {
  static constexpr std::array<const char*, 2> params{"instant", nullptr};
  tenon_plugin table{.struct_size = sizeof table,
                     .abi_version = TENON_ABI_VERSION,
                     .backend_name = name,
                     .param_names = params.data(),
                     .device_kind = TENON_DEVICE_GPU,
                     .memory = TENON_MEMORY_OWN,
                     .priority = priority};
  table.open = [](const tenon_open_args* args, void** device, tenon_error*) -> tenon_status {
    *device = args->param(args->host, "instant") != nullptr ? &instant : Own;
    return TENON_OK;
  };
  table.capabilities = [](void* /*device*/) {
    return R"({"dtypes": ["int8", "float32", "float64"], "strided": true,
               "map": {"ops": ["add", "multiply", "sin"], "reductions": ["sum"]}})";
  };
  table.empty = [](void* device, std::uint64_t, void** buffer, tenon_error*) -> tenon_status {
    *buffer = device;
    return TENON_OK;
  };
  table.release = [](void*, void*, std::uint64_t) {};
  table.array = [](void* device, void*, std::uint64_t, const void*, std::uint64_t bytes,
                   tenon_error*) { return take(device, on_link(device, bytes), [] {}); };
  table.to_host = [](void* device, void* target, void*, std::uint64_t, std::uint64_t bytes,
                     tenon_error*) {
    return take(device, on_link(device, bytes), [&] { std::memset(target, 0, bytes); });
  };
  table.map = table.matmul = run;
  return table;
}

}  // namespace

std::vector<const tenon_plugin*> posing_devices() {
  static const std::array tables{make_table<&fast>("posing-fast", 10),
                                 make_table<&slow>("posing-slow", 20)};
  return {&tables.front(), &tables.back()};
}

}  // namespace tenon::bench
