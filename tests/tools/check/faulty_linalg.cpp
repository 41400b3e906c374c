// cpu-tbb's decompositions and convolution in float64, tampered with as `params.fault` says.
#include <dlfcn.h>
#include <tenon/plugin.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <tenon/op_table.hpp>
#include <tenon/plugin/view.hpp>
#include <vector>

namespace {

const tenon_plugin& cpu() {
  static const auto init = reinterpret_cast<decltype(&tenon_plugin_init)>(
      dlsym(dlopen(CPU_TBB_PATH, RTLD_NOW), "tenon_plugin_init"));
  return *init(TENON_ABI_VERSION);
}

std::string& fault() {
  static std::string name;
  return name;
}

/// Empty if the output is not wanted. A complex one is read as twice as many parts.
template <class T = double>
std::span<T> output(const tenon_call& call, int which) {
  if (which >= call.output_count) {
    return {};
  }
  const tenon_view& view = *call.outputs[which];
  return {static_cast<T*>(tenon_view_data(&view)),
          tenon_view_numel(&view) * itemsize(tenon::plugin::dtype(view)) / sizeof(T)};
}

void scale(std::span<double> values, double factor) {
  for (double& value : values) {
    value *= factor;
  }
}

/// Reverses each row.
template <class T = double>
void mirror(const tenon_call& call, int which) {
  const std::span<T> all = output<T>(call, which);
  const std::int64_t length = tenon::plugin::shape(*call.outputs[0]).back();
  for (auto row = all.begin(); row != all.end(); row += length) {
    std::reverse(row, row + length);
  }
}

/// What the contract leaves open.
void choose_otherwise(const tenon_call& call) {
  const int first = call.slot == TENON_SLOT_QR ? 0 : 2;
  scale(output(call, first), -1);
  scale(output(call, first + 1), -1);
  if (call.slot == TENON_SLOT_EIG) {
    mirror<std::array<double, 2>>(call, 0);
    mirror<std::array<double, 2>>(call, 2);
  }
}

void tamper(const tenon_call& call) {
  if (fault() == "other_choices") {
    choose_otherwise(call);
  } else if (fault() == "pivots_from_one") {
    std::ranges::for_each(output<std::int32_t>(call, 1), [](std::int32_t& row) { ++row; });
  } else if (fault() == "long_q" && call.output_count == 2) {
    scale(output(call, 0), 0.5);
    scale(output(call, 1), 2);
  } else if (fault() == "single_precision") {
    std::ranges::for_each(output(call, 0), [](double& x) { x = static_cast<float>(x); });
  } else if (fault() == "descending") {
    mirror(call, 0);
    mirror(call, 2);
  } else if (fault() == "other_vectors") {
    mirror(call, 2);
  } else if (fault() == "long_vectors") {
    scale(output(call, 2), 2);
  } else if (fault() == "one_sign") {
    scale(output(call, 2), -1);
  } else if (fault() == "no_info") {
    std::ranges::fill(output<std::int32_t>(call, 1), 0);
  }
}

tenon_status run(void* device, const tenon_call* given, tenon_error* error) {
  tenon_call call = *given;
  tenon_convolve_params params{};
  if (fault() == "no_padding") {
    static constexpr std::array<std::int64_t, 3> none{};
    params = *call.params.convolve;
    params.paddings = none.data();
    call.params.convolve = &params;
  }
  const tenon_status status = (cpu().*tenon::kernel_slots[call.slot].kernel)(device, &call, error);
  if (status == TENON_OK) {
    tamper(call);
  }
  return status;
}

tenon_plugin make_table() {
  static constexpr std::array<const char*, 2> params{"fault", nullptr};
  tenon_plugin table = cpu();
  table.backend_name = "faulty";
  table.param_names = params.data();
  table.open = [](const tenon_open_args* args, void** device, tenon_error* error) {
    const char* name = args->param(args->host, "fault");
    fault() = name != nullptr ? name : "";
    return cpu().open(args, device, error);
  };
  table.lu = table.qr = table.eigh = table.eig = table.svd = table.convolve = run;
  return table;
}

}  // namespace

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) {
  static const tenon_plugin table = make_table();
  return &table;
}
