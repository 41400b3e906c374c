#include "doubles/posing.hpp"

#include <dlfcn.h>

#include <cstring>
#include <mutex>
#include <tenon/op_table.hpp>
#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/view.hpp>

namespace tenon::test {
namespace {

using plugin::Failure;
using plugin::guard;

constexpr const char* cpu_file = TENON_BUILD_DIR "/lib/tenon/plugins/cpu-tbb.so";
constexpr unsigned char garbage = 0x5A;

struct Cpu {
  Cpu() {
    args.param = [](void* /*host*/, const char* /*name*/) -> const char* { return nullptr; };
    args.log = [](void* /*host*/, std::int32_t /*level*/, const char* /*message*/) {};
    tenon_error error{sizeof error};
    table.open(&args, &device, &error);
  }

  const tenon_plugin& table = *reinterpret_cast<decltype(&tenon_plugin_init)>(
      dlsym(dlopen(cpu_file, RTLD_NOW), "tenon_plugin_init"))(TENON_ABI_VERSION);
  tenon_open_args args{.struct_size = sizeof args, .threads = 1};
  void* device = nullptr;
};

const Cpu& cpu() {
  static const Cpu instance;
  return instance;
}

std::array<Pose*, 3> on_stage;
std::mutex accounts;

struct Block {
  std::vector<unsigned char> own;
  unsigned char* data = own.data();
  bool is_spoilt = false;
};

Block& block(void* buffer) { return *static_cast<Block*>(buffer); }

struct Opened {
  Pose& pose;
  const tenon_open_args& args;
  std::string capabilities;
  bool has_failed_late = false;

  /// True if the call is to fail late. `scribble` does the damage of a failure.
  bool meet(Site site, const std::function<void()>& scribble = [] {}) {
    const tenon_status status = pose.is_lost   ? TENON_DEVICE_LOST
                                : pose.trouble ? pose.trouble(site)
                                               : TENON_OK;
    if (status == TENON_OK) {
      return false;
    }
    if (status != TENON_DECLINED) {
      scribble();
    }
    pose.is_lost = status == TENON_DEVICE_LOST;
    const bool is_queued = pose.has_own_memory && (site == Site::kernel || site == Site::upload);
    if (status != fails_late || !is_queued) {
      throw Failure(status == fails_late ? TENON_FAILED : status, "injected");
    }
    return has_failed_late = true;
  }
};

Opened& opened(void* device) { return *static_cast<Opened*>(device); }

template <int Position>
tenon_status open_pose(const tenon_open_args* args, void** device, tenon_error* error) {
  Pose& pose = *on_stage[Position];
  ++pose.opens;
  if (pose.is_absent) {
    return tenon_fail(error, TENON_UNAVAILABLE, "no driver");
  }
  pose.native_queues[args->device_index] = args->native_queue;
  // Of two equal keys in JSON the later wins.
  std::string json = cpu().table.capabilities(cpu().device);
  json.back() = ',';
  json += R"("device": null, "negotiated": [])";
  *device =
      new Opened{pose, *args, json + (pose.declares.empty() ? "" : ",") + pose.declares + "}"};
  return TENON_OK;
}

void scribble_on(const tenon_view& view) {
  const std::int64_t size = itemsize(plugin::dtype(view));
  for (std::int64_t n = 0; n < std::min<std::int64_t>((tenon_view_numel(&view) + 1) / 2, 64); ++n) {
    std::memset(static_cast<char*>(tenon_view_data(&view)) + (plugin::offset_of(view, n) * size),
                garbage, size);
  }
}

void run(Opened& device, const tenon_call& call) {
  std::vector<tenon_view> views;
  std::vector<const tenon_view*> pointers;
  views.reserve(call.input_count + call.output_count);
  bool is_spoilt = false;
  for (int k = 0; k < call.input_count + call.output_count; ++k) {
    const bool is_input = k < call.input_count;
    tenon_view& view =
        views.emplace_back(is_input ? *call.inputs[k] : *call.outputs[k - call.input_count]);
    pointers.push_back(&view);
    if (device.pose.has_own_memory) {
      is_spoilt = is_spoilt || (is_input && block(view.buffer).is_spoilt);
      view.buffer = block(view.buffer).data;
    }
  }
  if (device.meet(Site::kernel, [&] { scribble_on(views[call.input_count]); }) || is_spoilt) {
    for (const tenon_view* output : std::span(call.outputs, call.output_count)) {
      block(output->buffer).is_spoilt = true;
    }
    return;
  }
  {
    const std::lock_guard lock(accounts);
    device.pose.flags = call.flags;
  }
  device.args.trace(device.args.host, "compile", "a \"kernel\"", 1000);
  tenon_call inner = call;
  inner.inputs = pointers.data();
  inner.outputs = pointers.data() + call.input_count;
  tenon_error error{sizeof error};
  if (const auto status =
          (cpu().table.*kernel_slots[call.slot].kernel)(cpu().device, &inner, &error)) {
    throw Failure(status, error.message);
  }
}

Block* allocate(Opened& device, std::int64_t bytes) {
  device.meet(Site::allocation);
  Pose& pose = device.pose;
  const std::int64_t limit =
      pose.capacity != 0 ? pose.capacity : static_cast<std::int64_t>(device.args.memory_limit);
  const std::lock_guard lock(accounts);
  if (limit != 0 && pose.bytes_in_use + pose.bytes_pooled + bytes > limit) {
    throw Failure(TENON_OUT_OF_MEMORY, "it is full");
  }
  pose.bytes_in_use += bytes;
  return new Block{std::vector<unsigned char>(bytes, garbage)};
}

void add_allocator(tenon_plugin& table) {
  table.empty = [](void* device, uint64_t bytes, void** buffer, tenon_error* error) {
    return guard(error, [&] { *buffer = allocate(opened(device), static_cast<int64_t>(bytes)); });
  };
  table.asarray = [](void* /*device*/, void* native, uint64_t /*bytes*/, void** buffer,
                     tenon_error* error) {
    return guard(error, [&] { *buffer = new Block{{}, static_cast<unsigned char*>(native)}; });
  };
  table.release = [](void* device, void* buffer, uint64_t /*bytes*/) {
    const std::lock_guard lock(accounts);
    opened(device).pose.bytes_in_use -= std::ssize(block(buffer).own);
    delete &block(buffer);
  };
  table.empty_cache = [](void* device) {
    const std::lock_guard lock(accounts);
    ++opened(device).pose.emptyings;
    opened(device).pose.bytes_pooled = 0;
  };
  table.usage = [](void* device, tenon_usage* usage) {
    usage->bytes_in_use = opened(device).pose.bytes_in_use;
    usage->bytes_pooled = opened(device).pose.bytes_pooled;
  };
}

void add_host_allocator(tenon_plugin& table) {
  constexpr std::align_val_t alignment{64};
  table.empty = [](void* device, uint64_t bytes, void** buffer, tenon_error* error) {
    return guard(error, [&] {
      opened(device).meet(Site::allocation);
      *buffer = ::operator new(bytes, alignment);
    });
  };
  table.release = [](void* /*device*/, void* buffer, uint64_t /*bytes*/) {
    ::operator delete(buffer, alignment);
  };
}

void add_transfers(tenon_plugin& table) {
  table.array = [](void* device, void* buffer, uint64_t offset, const void* source, uint64_t bytes,
                   tenon_error* error) {
    return guard(error, [&] {
      unsigned char* target = block(buffer).data + offset;
      if (opened(device).meet(Site::upload, [&] { std::memset(target, garbage, bytes); })) {
        block(buffer).is_spoilt = true;
      } else {
        std::memcpy(target, source, bytes);
      }
    });
  };
  table.to_host = [](void* device, void* target, void* buffer, uint64_t offset, uint64_t bytes,
                     tenon_error* error) {
    return guard(error, [&] {
      std::memset(target, garbage, block(buffer).is_spoilt ? bytes : 0);
      opened(device).meet(Site::download, [&] { std::memset(target, garbage, bytes); });
      if (block(buffer).is_spoilt) {
        throw Failure(TENON_FAILED, "injected, late");
      }
      std::memcpy(target, block(buffer).data + offset, bytes);
    });
  };
  table.to_device = [](void* device, void* buffer, void* /*source_device*/, void* source,
                       uint64_t bytes, tenon_error* error) {
    return guard(error, [&] {
      opened(device).meet(Site::peer_copy);
      std::memcpy(block(buffer).data, block(source).data, bytes);
      block(buffer).is_spoilt = block(source).is_spoilt;
    });
  };
  table.synchronize = [](void* device, tenon_error* error) {
    return guard(error, [&] {
      opened(device).meet(Site::synchronisation);
      if (opened(device).has_failed_late) {
        opened(device).has_failed_late = false;
        throw Failure(TENON_FAILED, "injected, late");
      }
    });
  };
}

tenon_plugin table_for(const Pose& pose, std::size_t position) {
  tenon_plugin table{.struct_size = sizeof table,
                     .abi_version = TENON_ABI_VERSION,
                     .backend_name = pose.name.c_str(),
                     .priority = pose.priority};
  table.open = std::array{open_pose<0>, open_pose<1>, open_pose<2>}.at(position);
  table.close = [](void* device) { delete &opened(device); };
  table.capabilities = [](void* device) { return opened(device).capabilities.c_str(); };
  for (tenon_slot slot = 0; slot < std::ssize(kernel_slots); ++slot) {
    if (cpu().table.*kernel_slots[slot].kernel != nullptr && slot != TENON_SLOT_EINSUM &&
        std::ranges::count(pose.lacks, slot) == 0) {
      table.*kernel_slots[slot].kernel = plugin::kernel<Opened, run>;
    }
  }
  if (pose.has_own_memory) {
    table.device_kind = TENON_DEVICE_GPU;
    table.memory = TENON_MEMORY_OWN;
    table.device_count = [](int32_t* count, tenon_error* error) {
      return guard(error, [&] { *count = 2; });
    };
    table.extension = [](const char* name) -> const void* {
      static constexpr tenon_native_table native{
          .struct_size = sizeof native,
          .address = [](void* /*device*/, void* buffer) -> void* { return block(buffer).data; }};
      return name == std::string_view("native") ? &native : nullptr;
    };
    add_allocator(table);
    add_transfers(table);
  } else if (pose.has_allocator) {
    add_host_allocator(table);
  }
  return table;
}

}  // namespace

void Pose::fail_next(Site site, tenon_status status, int times) {
  trouble = [=](Site met) mutable { return met == site && times-- > 0 ? status : TENON_OK; };
}

Stage::Stage(const std::string& yaml, std::vector<Pose> cast,
             const std::function<void(Config&)>& adjust)
    : poses(std::move(cast)), runtime(configure(yaml, adjust)), scope_(use(runtime)) {}

Config Stage::configure(const std::string& yaml, const std::function<void(Config&)>& adjust) {
  Config config = yaml.empty() ? Config() : Config::parse(yaml);
  config.probe = config.builtin_plugin_folder = false;
  config.plugin_paths = {cpu_file};
  for (std::size_t position = 0; position < poses.size(); ++position) {
    on_stage.at(position) = &poses[position];
    config.linked_plugins.push_back(&tables.emplace_back(table_for(poses[position], position)));
  }
  config.log = [this](LogLevel level, std::string_view message) {
    const std::lock_guard lock(accounts);
    (level >= LogLevel::warning ? warnings : notes).emplace_back(message);
  };
  if (adjust) {
    adjust(config);
  }
  return config;
}

Strings Stage::explain(const std::function<Tensor()>& work) const {
  const auto last = std::make_shared<CallRecord>();
  runtime.observe([last](const CallRecord& call) { *last = call; });
  work().synchronize();
  runtime.observe({});
  Strings lines{last->backend + ": " + last->reason};
  for (const CallRecord::Passed& passed : last->passed) {
    lines.push_back(passed.backend + " " + passed.reason);
  }
  return lines;
}

double* posed_memory(void* buffer) { return reinterpret_cast<double*>(block(buffer).data); }

}  // namespace tenon::test
