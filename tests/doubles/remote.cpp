// Poses as two GPUs with memory of their own, and has cpu-tbb do the arithmetic. It refuses any
// view that it has not declared. Its params set its capabilities and make it misbehave.
#include <dlfcn.h>
#include <tenon/plugin.h>

#include <array>
#include <cstring>
#include <string>
#include <tenon/op_table.hpp>
#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/view.hpp>
#include <vector>

namespace {

using tenon::plugin::Failure;
using tenon::plugin::guard;

const tenon_plugin& cpu() {
  static const auto init = reinterpret_cast<decltype(&tenon_plugin_init)>(
      dlsym(dlopen(CPU_TBB_PATH, RTLD_NOW), "tenon_plugin_init"));
  return *init(TENON_ABI_VERSION);
}

struct Remote {
  const tenon_open_args* args;
  void* inner = nullptr;
  std::string capabilities;

  [[nodiscard]] std::string param(const char* name) const {
    const char* value = args->param(args->host, name);
    return value != nullptr ? value : "";
  }
  void log(const std::string& message) const {
    args->log(args->host, TENON_LOG_DEBUG, message.c_str());
  }
};

/// A handle is not the data's address, and new memory is not zero.
struct Allocation {
  const Remote* owner;
  std::vector<unsigned char> bytes;
};

Remote& remote(void* device) { return *static_cast<Remote*>(device); }

unsigned char* bytes_of(void* device, void* buffer) {
  auto& allocation = *static_cast<Allocation*>(buffer);
  if (allocation.owner != device) {
    throw Failure(TENON_FAILED, "got another device's buffer");
  }
  return allocation.bytes.data();
}

tenon_status open_device(const tenon_open_args* args, void** device, tenon_error* error) {
  Remote opened{args};
  opened.log("open");
  if (!opened.param("absent").empty()) {
    return tenon_fail(error, TENON_UNAVAILABLE, "no driver");
  }
  cpu().open(args, &opened.inner, error);
  // Of two equal keys in JSON the later wins, so the params can overrule any of cpu-tbb's.
  opened.capabilities = cpu().capabilities(opened.inner);
  opened.capabilities.back() = ',';
  opened.capabilities += R"("device": null, "negotiated": ["map", "fft", "einsum"])";
  const std::string more = opened.param("declare");
  opened.capabilities += (more.empty() ? "" : ", " + more) + "}";
  *device = new Remote(opened);
  return TENON_OK;
}

tenon_status supports(void* device, const tenon_call* call, tenon_error* error) {
  remote(device).log("supports");
  if (call->slot == TENON_SLOT_FFT && call->params.fft->length % 2 != 0) {
    return tenon_fail(error, TENON_DECLINED, "odd length");
  }
  if (call->slot == TENON_SLOT_MAP && !remote(device).param("shy").empty() &&
      call->params.map->instruction_count > 4) {
    return tenon_fail(error, TENON_DECLINED, "too long");
  }
  return call->slot == TENON_SLOT_EINSUM ? tenon_fail(error, TENON_DECLINED, "never") : TENON_OK;
}

tenon_view on_host(void* device, tenon_view view) {
  const std::string declared = remote(device).param("declare");
  if (declared.find(R"("strided": false)") != std::string::npos && !tenon::plugin::is_dense(view)) {
    throw Failure(TENON_FAILED, "got a strided view");
  }
  if (declared.find(R"("alignment": 256)") != std::string::npos && view.byte_offset % 256 != 0) {
    throw Failure(TENON_FAILED, "got a view that is not aligned");
  }
  view.buffer = bytes_of(device, view.buffer);
  return view;
}

void forward(Remote& device, const tenon_call& call) {
  const tenon::SlotInfo& slot = tenon::kernel_slots[call.slot];
  std::vector<tenon_view> views;
  views.reserve(call.input_count + call.output_count);
  for (int k = 0; k < call.input_count + call.output_count; ++k) {
    views.push_back(on_host(
        &device, k < call.input_count ? *call.inputs[k] : *call.outputs[k - call.input_count]));
  }
  if (device.param("fail") == slot.name) {
    *static_cast<unsigned char*>(tenon_view_data(&views.back())) = 0xEE;
    throw Failure(std::stoi(device.param("status")), "injected");
  }
  if (call.slot == TENON_SLOT_MATMUL) {
    device.log("version " + std::to_string(views[1].version));
  }
  std::vector<const tenon_view*> pointers;
  pointers.reserve(views.size());
  for (const tenon_view& view : views) {
    pointers.push_back(&view);
  }
  tenon_call inner = call;
  inner.inputs = pointers.data();
  inner.outputs = pointers.data() + call.input_count;
  tenon_error error{sizeof error};
  if (const tenon_status status = (cpu().*slot.kernel)(device.inner, &inner, &error)) {
    throw Failure(status, error.message);
  }
}

void add_memory(tenon_plugin& table) {
  table.empty = [](void* device, uint64_t bytes, void** buffer,
                   tenon_error* error) -> tenon_status {
    const uint64_t limit = remote(device).args->memory_limit;
    if (limit != 0 && bytes > limit) {
      return tenon_fail(error, TENON_OUT_OF_MEMORY, "over the limit");
    }
    *buffer = new Allocation{&remote(device), std::vector<unsigned char>(bytes, 0xAB)};
    remote(device).log("allocate");
    return TENON_OK;
  };
  table.release = [](void* device, void* buffer, uint64_t /*bytes*/) {
    remote(device).log("release");
    delete static_cast<Allocation*>(buffer);
  };
  table.array = [](void* device, void* buffer, uint64_t offset, const void* source, uint64_t bytes,
                   tenon_error* error) {
    return guard(error, [&] { std::memcpy(bytes_of(device, buffer) + offset, source, bytes); });
  };
  table.to_host = [](void* device, void* target, void* buffer, uint64_t offset, uint64_t bytes,
                     tenon_error* error) {
    return guard(error, [&] { std::memcpy(target, bytes_of(device, buffer) + offset, bytes); });
  };
  table.to_device = [](void* device, void* buffer, void* source_device, void* source,
                       uint64_t bytes, tenon_error* error) {
    return guard(error, [&] {
      std::memcpy(bytes_of(device, buffer), bytes_of(source_device, source), bytes);
    });
  };
}

tenon_plugin make_table() {
  static constexpr std::array<const char*, 6> params{"absent", "declare", "fail",
                                                     "status", "shy",     nullptr};
  tenon_plugin table{.struct_size = sizeof table,
                     .abi_version = TENON_ABI_VERSION,
                     .backend_name = "remote",
                     .param_names = params.data(),
                     .device_kind = TENON_DEVICE_GPU,
                     .memory = TENON_MEMORY_OWN};
  table.device_count = [](int32_t* count, tenon_error* /*error*/) -> tenon_status {
    *count = 2;
    return TENON_OK;
  };
  table.open = open_device;
  table.close = [](void* device) {
    remote(device).log("close");
    cpu().close(remote(device).inner);
    delete &remote(device);
  };
  table.capabilities = [](void* device) { return remote(device).capabilities.c_str(); };
  table.supports = supports;
  table.synchronize = [](void* device, tenon_error* /*error*/) -> tenon_status {
    remote(device).log("synchronize");
    return TENON_OK;
  };
  add_memory(table);
  const tenon_kernel kernel = tenon::plugin::kernel<Remote, forward>;
  table.map = table.matmul = table.einsum = table.fft = table.solve = table.cholesky = kernel;
  table.gather = table.scatter = table.randn = kernel;
  return table;
}

}  // namespace

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) {
  static const tenon_plugin table = make_table();
  return &table;
}
