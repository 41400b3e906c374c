// A plugin whose own ops all add two tensors. Each but the first is wrong in the way of its name.
#include <tenon/plugin.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>
#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/view.hpp>

namespace {

using namespace tenon::plugin;

constexpr std::array names{"right",        "overruns",        "changes_input", "skips_last",
                           "unsteady",     "ignores_strides", "trusts_shapes", "trusts_dtypes",
                           "fickle_shape", "negative_shape",  "silent_shape",  "declines"};

std::atomic<int> calls = 0;

tenon_status shape_rule(const tenon_call* call, tenon_result_type* result, tenon_error* error) {
  const std::string_view op = call->params.named->name;
  const tenon_view& a = *call->inputs[0];
  const tenon_view& b = *call->inputs[1];
  if (a.rank == 0 || call->params.named->attribute_count != 0) {
    return tenon_fail(error, TENON_FAILED, op == "silent_shape" ? "" : "expected axes alone");
  }
  const bool shapes_fit = op == "trusts_shapes" || std::ranges::equal(shape(a), shape(b));
  if (!shapes_fit || (a.dtype != b.dtype && op != "trusts_dtypes")) {
    return tenon_fail(error, TENON_FAILED, "expected tensors that are alike");
  }
  if (op == "fickle_shape") {
    result->shape[0] += ++calls % 2;
  } else if (op == "negative_shape") {
    result->shape[0] -= 2;
  }
  return TENON_OK;
}

template <class T>
void add(const tenon_call& call, std::string_view op) {
  const View<T> a(call.inputs[0]);
  const View<T> b(call.inputs[1]);
  const View<T> y(call.outputs[0]);
  const std::int64_t count = y.numel() - (op == "skips_last" ? 1 : 0);
  const bool is_b_read_as_dense =
      op == "ignores_strides" || (op == "trusts_shapes" && b.numel() != a.numel());
  for (std::int64_t i = 0; i < count; ++i) {
    y[i] = a[i] + (is_b_read_as_dense ? b.data()[i] : b[i]);
  }
  if (op == "overruns") {
    y.data()[count] = 1;
  } else if (op == "changes_input") {
    b[0] = 2;
  } else if (op == "unsteady") {
    y[0] += static_cast<T>(++calls);
  }
}

void named(const tenon_call& call) {
  const std::string_view op = call.params.named->name;
  if (op == "declines") {
    decline("not today");
  }
  call.inputs[0]->dtype == TENON_FLOAT32 ? add<float>(call, op) : add<double>(call, op);
}

const tenon_named_op* const* list_ops() {
  static std::array<tenon_named_op, names.size()> ops{};
  static std::array<const tenon_named_op*, names.size() + 1> list{};
  for (std::size_t i = 0; i < names.size(); ++i) {
    ops[i] = {sizeof ops[i], names[i], 2, shape_rule};
    list[i] = &ops[i];
  }
  return list.data();
}

const char* capabilities(void* /*device*/) {
  return R"({"dtypes": ["float32", "float64"], "strided": true})";
}

}  // namespace

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) {
  static const tenon_plugin table{.struct_size = sizeof table,
                                  .abi_version = TENON_ABI_VERSION,
                                  .backend_name = "faulty-ops",
                                  .named_ops = list_ops(),
                                  .capabilities = capabilities,
                                  .named = stateless_kernel<named>};
  return &table;
}
