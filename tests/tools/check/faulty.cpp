// A small plugin that is right until `params.fault` names a way to be wrong.
#include <tenon/plugin.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/view.hpp>
#include <thread>
#include <vector>

#include "faulty_device.hpp"

namespace {

using namespace faulty;
using namespace tenon::plugin;

/// A view that outlives its call.
struct Operand {
  explicit Operand(const tenon_view& given)
      : view(given),
        lengths(given.shape, given.shape + given.rank),
        strides(given.strides, given.strides + given.rank) {
    view.shape = lengths.data();
    view.strides = strides.data();
  }
  tenon_view view;
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> strides;
};

void misread(const std::string& fault, Operand& x) {
  for (std::size_t axis = 0; axis < x.strides.size(); ++axis) {
    if (fault == "negative_stride" && x.strides[axis] < 0) {
      x.view.byte_offset += (x.lengths[axis] - 1) * x.strides[axis] * itemsize(dtype(x.view));
      x.strides[axis] *= -1;
    }
    // Only so far that it reads guard bytes, and does not crash.
    if (fault == "zero_stride" && x.strides[axis] == 0 && x.lengths[axis] < 100) {
      x.strides[axis] = 1;
    }
  }
  if (fault == "offset" && is_dense(x.view)) {
    x.view.byte_offset = 0;
  }
}

template <class T>
T magnitude(const std::string& fault, T x) {
  if (fault == "negative_zero") {
    return x < 0 ? -x : x;
  }
  if ((fault == "nan" && std::isnan(x)) ||
      (fault == "flush" && std::fpclassify(x) == FP_SUBNORMAL)) {
    return 0;
  }
  const bool is_off = fault == "one_ulp" || (fault == "float32" && sizeof(T) == 4);
  return is_off ? std::nextafter(std::abs(x), T{0}) : std::abs(x);
}

template <class T>
void absolute(Device& device, const tenon_view& input, const tenon_view& output) {
  const std::string& fault = device.fault;
  const View<T> x(&input);
  const View<T> y(&output);
  const std::int64_t count = y.numel();
  for (std::int64_t i = 0; i < (fault == "tail" && count > 8 ? count / 8 * 8 : count); ++i) {
    y[i] = magnitude(fault, x[i]);
  }
  if (fault == "overrun" || fault == "underrun") {
    y.data()[fault == "overrun" ? count : -1] = 0;
  } else if (fault == "changes_input") {
    x[count - 1] = y[count - 1];
  }
}

template <class T>
void copy(Device& device, const tenon_view& input, const tenon_view& output) {
  const View<const T> x(&input);
  const View<T> y(&output);
  if (device.fault == "fills_gaps" && output.rank == 1 && output.strides[0] > 0) {
    std::fill(y.data(), &y[y.numel() - 1], T{0});
  }
  for (std::int64_t i = 0; i < y.numel(); ++i) {
    y[i] = x[i];
  }
}

template <class T>
void mean(Device& device, const tenon_view& x, const tenon_view& output, std::uint32_t axes) {
  const View<T> y(&output);
  const std::int64_t count = extent(x, axes);
  for (std::int64_t i = 0; i < y.numel(); ++i) {
    const T* first = View<const T>(&x).data() + offset_of(x, i, ~axes);
    long double total = 0;
    for (std::int64_t j = 0; j < count; ++j) {
      total += first[offset_of(x, j, axes)];
      total = device.fault == "running_sum" ? static_cast<T>(total) : total;
    }
    if (device.fault == "race" && i == 0) {
      device.shared_total = static_cast<double>(total);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      total = device.shared_total;
    }
    y[i] = static_cast<T>(total / count);
  }
}

/// Its programs have one input, and no instruction but abs.
template <class T>
void map(const tenon_view& input, const tenon_view& output, bool takes_abs) {
  const View<const T> x(&input);
  const View<T> y(&output);
  for (std::int64_t i = 0; i < y.numel(); ++i) {
    y[i] = takes_abs ? std::abs(x[i]) : x[i];
  }
}

void misbehave(Device& device, const tenon_call& call) {
  const std::string& fault = device.fault;
  const std::int64_t count = tenon_view_numel(call.outputs[0]);
  if (fault == "leak") {
    const std::lock_guard lock(device.mutex);
    device.forgotten.emplace_back(24);
  } else if (fault == "device_leak") {
    device.bytes_in_use += 256;
  } else if (fault == "declines_all" || (fault == "declines_late" && count == 33)) {
    decline("not today");
  } else if (fault == "declines_negatives" && View<const double>(call.inputs[0])[0] < 0) {
    decline("it is negative");
  } else if (fault == "writes_and_declines") {
    *static_cast<char*>(tenon_view_data(call.outputs[0])) = 0;
    decline("too late");
  } else if (fault == "fails" || fault == "lost") {
    throw Failure(fault == "lost" ? TENON_DEVICE_LOST : TENON_FAILED, "out of order");
  } else if (fault == "logs_error") {
    device.args->log(device.args->host, TENON_LOG_ERROR, "a barrier is missing");
  } else if (fault == "prints") {
    std::fputs("chatter", stdout);
  } else if (fault == "crash" && count == 33) {
    std::abort();
  } else if (fault == "exit" && count == 33) {
    std::_Exit(0);
  } else if (fault == "hang" && count == 33) {
    std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

void run(Device& device, const tenon_call& call) {
  misbehave(device, call);
  const auto x = std::make_shared<Operand>(*call.inputs[0]);
  const auto y = std::make_shared<Operand>(*call.outputs[0]);
  misread(device.fault, *x);
  const tenon_slot slot = call.slot;
  const std::uint32_t axes = slot == TENON_SLOT_MEAN ? call.params.reduce->axes : 0;
  const bool takes_abs = slot == TENON_SLOT_MAP && call.params.map->instruction_count > 1;
  const auto typed = [=, &device]<class T>(T /*type*/) {
    if (slot == TENON_SLOT_ABS) {
      absolute<T>(device, x->view, y->view);
    } else if (slot == TENON_SLOT_COPY) {
      copy<T>(device, x->view, y->view);
    } else if (slot == TENON_SLOT_MEAN) {
      mean<T>(device, x->view, y->view, axes);
    } else {
      map<T>(x->view, y->view, takes_abs);
    }
  };
  device.submit([=] { x->view.dtype == TENON_FLOAT32 ? typed(0.0F) : typed(0.0); },
                device.fault == "out_of_order");
}

tenon_status supports(void* handle, const tenon_call* call, tenon_error* error) {
  Device& device = device_of(handle);
  if (device.fault == "fickle" && ++device.questions % 2 == 0) {
    return tenon_fail(error, TENON_DECLINED, "not this time");
  }
  const bool is_served = call->slot != TENON_SLOT_MAP || call->input_count == 1;
  return is_served ? TENON_OK : tenon_fail(error, TENON_DECLINED, "it fills nothing");
}

const char* capabilities(void* device) {
  const std::string& fault = device_of(device).fault;
  if (fault == "declines_all" || fault == "writes_and_declines") {
    return R"({"negotiated": []})";
  }
  if (fault == "misspells") {
    return R"({"dtypes": ["flaot32", "float64"], "slots": {"mean": ["double"]},
               "map": {"ops": ["cast", "sine"], "reductions": ["sum"]}})";
  }
  // The faults of arithmetic are in the abs kernel, which the host uses only if `map` lacks it.
  if (fault.empty() || fault == "one_ulp") {
    return R"({"dtypes": ["float32", "float64"], "strided": true, "map": {"ops": ["abs"]}})";
  }
  return R"({"dtypes": ["float32", "float64"], "strided": true})";
}

Device* open(const tenon_open_args& args) {
  const char* param = args.param(args.host, "fault");
  const std::string fault = param != nullptr ? param : "";
  if (fault == "slow_open") {
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  } else if (fault == "logs_on_open") {
    args.log(args.host, TENON_LOG_ERROR, "a feature is missing");
  }
  return new Device{&args, fault};
}

tenon_plugin make_table() {
  static constexpr std::array<const char*, 2> params{"fault", nullptr};
  tenon_plugin table{.struct_size = sizeof table,
                     .abi_version = TENON_ABI_VERSION,
                     .backend_name = "faulty",
                     .param_names = params.data()};
  table.open = [](const tenon_open_args* args, void** device, tenon_error* error) {
    return guard(error, [&] { *device = open(*args); });
  };
  table.close = [](void* device) {
    if (device_of(device).fault == "crash_on_close") {
      std::abort();
    }
    device_of(device).drain();
    delete &device_of(device);
  };
  table.capabilities = capabilities;
  table.supports = supports;
  add_memory_slots(table);
  table.abs = table.copy = table.mean = table.map = kernel<Device, run>;
  return table;
}

}  // namespace

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) {
  static const tenon_plugin table = make_table();
  return &table;
}
