#include <cstring>

#include "c_api/boundary.hpp"
#include "c_api/native.hpp"
#include "tensor/internal.hpp"

using namespace tenon;
using namespace tenon::c_api;

namespace {

/// Of this library's size: what an older caller's struct lacks is zero.
tenon_runtime_options complete(const tenon_runtime_options* given) {
  tenon_runtime_options options{};
  if (given != nullptr) {
    if (given->struct_size < sizeof given->struct_size) {
      throw BadArgument{"expected struct_size to be sizeof(tenon_runtime_options)"};
    }
    std::memcpy(&options, given, std::min<std::size_t>(given->struct_size, sizeof options));
  }
  return options;
}

Config read_settings(const tenon_runtime_options& options) {
  if (options.config_file != nullptr) {
    if (options.config_text != nullptr || options.sealed != 0) {
      throw BadArgument{"config_file goes with neither config_text nor sealed"};
    }
    return Config::load(options.config_file);
  }
  if (options.config_text != nullptr) {
    return Config::parse(options.config_text);
  }
  return options.sealed != 0 ? Config{} : Config::load();
}

Config config_of(const tenon_runtime_options& options) {
  Config config = read_settings(options);
  config.sealed = options.sealed != 0;
  for (const auto* path = options.plugin_paths; path != nullptr && *path != nullptr; ++path) {
    config.plugin_paths.emplace_back(*path);
  }
  for (const auto* table = options.plugins; table != nullptr && *table != nullptr; ++table) {
    config.linked_plugins.push_back(*table);
  }
  for (const auto* row = options.queues; row != nullptr && row->device != nullptr; ++row) {
    config.native_queues[row->device] = required(row->queue, "a queue");
  }
  if (options.log != nullptr) {
    config.log = [log = options.log, context = options.log_context](LogLevel level,
                                                                    std::string_view message) {
      log(context, static_cast<std::int32_t>(level), std::string(message).c_str());
    };
  }
  return config;
}

}  // namespace

const char* tenon_version() { return version(); }

tenon_status tenon_runtime_create(const tenon_runtime_options* options, tenon_runtime** result) {
  return produce(result, [&] { return new tenon_runtime{Runtime(config_of(complete(options)))}; });
}

void tenon_runtime_release(tenon_runtime* runtime) { delete runtime; }

tenon_status tenon_runtime_rescan(const tenon_runtime* runtime) {
  return run([&] { runtime_of(runtime).rescan(); });
}

tenon_status tenon_runtime_synchronize(const tenon_runtime* runtime) {
  return run([&] { runtime_of(runtime).synchronize(); });
}

tenon_status tenon_runtime_empty_cache(const tenon_runtime* runtime) {
  return run([&] { runtime_of(runtime).empty_cache(); });
}

tenon_status tenon_runtime_queue(const tenon_runtime* runtime, const char* device, void** queue) {
  return produce(queue, [&] {
    const Runtime owner = runtime_of(runtime);
    core::Device* found = core::Internal::host(owner).find(required(device, "a device's name"));
    if (found == nullptr) {
      throw BadArgument{"expected a device, such as cuda:0, got auto"};
    }
    return NativeDevice(*found).queue();
  });
}

tenon_status tenon_runtime_info(const tenon_runtime* runtime, const char** json) {
  return produce(json, [&] { return keep(to_json(runtime_of(runtime).plugins())); });
}

tenon_status tenon_runtime_stats(const tenon_runtime* runtime, const char** json) {
  return produce(json, [&] { return keep(to_json(runtime_of(runtime).stats())); });
}
