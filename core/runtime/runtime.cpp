#include <tenon/backend.hpp>
#include <tenon/runtime.hpp>

#include "routing/host.hpp"
#include "routing/request.hpp"
#include "support/errors.hpp"
#include "tensor/internal.hpp"

namespace tenon {
namespace {

using core::Device;
using core::Host;
using core::Internal;

/// Whether it works; if not, `problem` says why.
bool try_device(Device& device, std::string& problem) {
  const Result<bool> opened = attempt([&] { return device.available(); });
  if (opened && opened.value()) {
    return true;
  }
  problem = problem.empty() ? device.problem() : problem;
  return false;
}

PluginInfo describe(Host& host, const core::PluginFile& plugin) {
  PluginInfo info{.name = plugin.name, .path = plugin.path};
  if (!plugin.rejection.empty()) {
    info.status = PluginStatus::rejected;
    info.reason = plugin.rejection;
    return info;
  }
  const tenon_plugin& table = plugin.table;
  info.description = table.description != nullptr ? table.description : "";
  info.priority = table.priority;
  for (const tenon_named_op* op : core::named_ops(table)) {
    info.named_ops.emplace_back(op->name);
  }
  std::int32_t count = 1;
  if (table.device_count != nullptr && table.device_count(&count, core::Message()) != TENON_OK) {
    count = 1;
  }
  // Device 0 is tried even where there is none, for its reason.
  for (int index = 0; index < std::max(count, 1); ++index) {
    Device& device = host.device(plugin, index);
    if (try_device(device, info.reason)) {
      info.devices.push_back({device.name(), device.declared().summary});
    }
  }
  if (info.devices.empty()) {
    const bool is_rejected = host.device(plugin, 0).is_rejected();
    info.status = is_rejected ? PluginStatus::rejected : PluginStatus::unavailable;
  }
  return info;
}

void add_to(BackendStats& stats, const Device& device) {
  const core::Counters& counters = device.counters;
  for (std::size_t slot = 0; slot < kernel_slots.size(); ++slot) {
    if (const std::int64_t calls = counters.calls[slot].get(); calls != 0) {
      stats.calls += calls;
      stats.kernels[std::string(kernel_slots[slot].name)] += calls;
    }
  }
  stats.fused_ops += counters.fused_ops.get();
  stats.fallbacks += counters.fallbacks.get();
  stats.transfers += counters.transfers.get();
  stats.transferred_bytes += counters.transferred_bytes.get();
  stats.allocations += counters.allocations.get();
  stats.allocated_bytes += counters.allocated_bytes.get();
  if (device.is_open() && device.table().usage != nullptr) {
    tenon_usage usage{.struct_size = sizeof usage};
    device.table().usage(device.handle(), &usage);
    stats.bytes_in_use += static_cast<std::int64_t>(usage.bytes_in_use);
    stats.bytes_peak += static_cast<std::int64_t>(usage.bytes_peak);
    stats.bytes_pooled += static_cast<std::int64_t>(usage.bytes_pooled);
    stats.system_allocations += static_cast<std::int64_t>(usage.system_allocations);
    stats.dispatches += static_cast<std::int64_t>(usage.dispatches);
    stats.submissions += static_cast<std::int64_t>(usage.submissions);
    stats.compilations += static_cast<std::int64_t>(usage.compilations);
  }
}

}  // namespace

Runtime::Runtime(Config config) : host_(std::make_shared<Host>(std::move(config))) {}

Runtime::Runtime() : Runtime(Config::load()) {}

const Config& Runtime::config() const { return host_->config(); }

Backend Runtime::backend() const { return Internal::backend(*this, nullptr); }

Backend Runtime::backend(std::string_view name) const {
  return Internal::backend(*this, host_->find_available("backend", name));
}

void Runtime::select_backend(std::string_view name) const { host_->select(name); }

std::string Runtime::selected_backend() const { return host_->preferences().selected; }

std::vector<PluginInfo> Runtime::plugins() const {
  std::vector<PluginInfo> all;
  for (const core::PluginFile* plugin : host_->preferences().plugins) {
    all.push_back(describe(*host_, *plugin));
  }
  return all;
}

std::vector<std::string> Runtime::named_ops() const {
  std::vector<std::string> names;
  for (const auto& [name, op] : host_->preferences().named_ops) {
    names.push_back(name);
  }
  return names;
}

void Runtime::rescan() const { host_->rescan(); }

Stats Runtime::stats() const {
  Stats stats{.fallbacks = host_->reporter().fallbacks()};
  for (const Device* device : host_->devices()) {
    if (device->table().backend_name != nullptr) {
      add_to(stats.backends[device->backend()], *device);
    }
  }
  return stats;
}

void Runtime::reset_stats() const {
  host_->reporter().reset();
  for (Device* device : host_->devices()) {
    device->counters.reset();
  }
}

void Runtime::report_fallback(std::string_view op, std::string_view library,
                              std::string_view reason) const {
  if (config().on_fallback == FallbackPolicy::error) {
    core::fail<FallbackError>("{}: on_fallback is error, and it would fall back to {}: {}", op,
                              library, reason);
  }
  host_->reporter().fell_back({std::string(op), std::string(library), std::string(reason)}, false);
}

void Runtime::observe(std::function<void(const CallRecord&)> observer) const {
  host_->reporter().observe(std::move(observer));
}

void Runtime::synchronize() const {
  for (Device* device : host_->devices()) {
    if (device->is_open()) {
      device->synchronize();
    }
  }
}

void Runtime::empty_cache() const {
  for (Device* device : host_->devices()) {
    if (device->is_open()) {
      device->empty_cache();
    }
  }
}

Runtime default_runtime() { return Internal::runtime(core::default_host()); }

void set_default_runtime(const Runtime& runtime) {
  core::set_default_host(Internal::host(runtime).shared_from_this());
}

}  // namespace tenon
