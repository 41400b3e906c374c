#include <algorithm>
#include <tenon/named.hpp>

#include "config/spelling.hpp"
#include "ops/kernels.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

const tenon_named_op& find_named(const Host& host, std::string_view name) {
  const auto& ops = host.preferences().named_ops;
  if (const auto found = ops.find(name); found != ops.end()) {
    return *found->second;
  }
  std::vector<std::string_view> names;
  names.reserve(ops.size());
  for (const auto& [known, op] : ops) {
    names.push_back(known);
  }
  fail<ValueError>("invoke: no plugin has an op called '{}'{}", name, did_you_mean(name, names));
}

tenon_result_type result_type(const tenon_named_op& op, const Call& call) {
  const View& first = call.inputs.front();
  tenon_result_type type{sizeof type, static_cast<tenon_dtype>(first.dtype), first.rank(), {}};
  std::ranges::copy(first.shape, type.shape);
  if (op.shape_rule == nullptr) {
    return type;
  }
  AbiCall abi;
  for (const View& input : call.inputs) {
    abi.add(abi_view(input, nullptr));
  }
  const tenon_call shown = abi.finish(call);
  Message message;
  if (op.shape_rule(&shown, &type, message) != TENON_OK) {
    fail<ShapeError>("{}: {}", op.name, message.text());
  }
  if (type.rank < 0 || type.rank > TENON_MAX_RANK || type.dtype < 0 ||
      type.dtype >= std::ssize(all_dtypes)) {
    fail<PluginError>("{}: its shape rule gave rank {} and dtype number {}", op.name, type.rank,
                      type.dtype);
  }
  return type;
}

Shape shape_of(const tenon_result_type& type) { return Shape(std::span(type.shape, type.rank)); }

/// Any plugin with an op of this name may get the call, and its kernel trusts its own rule.
void check_namesakes(const Host& host, const tenon_named_op& op, const Call& call,
                     const tenon_result_type& type) {
  const auto agrees = [&](const tenon_named_op& other) {
    if (other.input_count != op.input_count) {
      return false;
    }
    const auto own = attempt([&] { return result_type(other, call); });
    return own && own.value().dtype == type.dtype && shape_of(own.value()) == shape_of(type);
  };
  const PluginFile* first = nullptr;
  for (const PluginFile* plugin : host.preferences().plugins) {
    for (const tenon_named_op* other : named_ops(plugin->table)) {
      if (other == &op) {
        first = plugin;
      } else if (first != nullptr && std::string_view(other->name) == op.name && !agrees(*other)) {
        fail<PluginError>("{}: {} and {} both have an op of this name, and disagree on this call",
                          op.name, first->name, plugin->name);
      }
    }
  }
}

}  // namespace
}  // namespace core

Tensor invoke(std::string_view name, const std::vector<Tensor>& inputs,
              std::span<const double> attributes) {
  const core::Request lookup = core::make_request("invoke", TENON_SLOT_NAMED, inputs);
  const tenon_named_op& op = core::find_named(*lookup.host, name);
  if (std::ssize(inputs) != op.input_count) {
    core::fail<ValueError>("{}: expected {} tensors, got {}", name, op.input_count, inputs.size());
  }
  std::vector<core::View> views;
  for (const Tensor& input : inputs) {
    if (input.numel() == 0) {
      core::fail<ShapeError>("{}: expected tensors with elements, got shape {}", name,
                             input.shape());
    }
    views.push_back(core::data(input));
  }
  const tenon_named_params params{sizeof params, op.name, attributes.data(),
                                  std::ssize(attributes)};
  const core::Call question{TENON_SLOT_NAMED, views, {}, &params};
  const tenon_result_type type = core::result_type(op, question);
  core::check_namesakes(*lookup.host, op, question, type);
  return core::compute(
      core::make_request(op.name, TENON_SLOT_NAMED, inputs),
      {TENON_SLOT_NAMED, views, &params, core::shape_of(type), static_cast<DType>(type.dtype)});
}

}  // namespace tenon
