#include "fusion/direct.hpp"

#include <algorithm>

#include "routing/call.hpp"

namespace tenon::core {
namespace {

Device* first_device(const Request& request, std::int64_t elements) {
  if (request.named != nullptr) {
    return request.named;
  }
  const Preferences& preferences = request.host->preferences();
  const bool has_plugin = preferences.on_host.size() > 1;
  return has_plugin && elements < preferences.maps_stay_below ? preferences.on_host.front()
                                                              : nullptr;
}

/// The device that would get any small step with no questions asked; otherwise null.
Device* direct_device(const Request& request, std::int64_t elements) {
  Device* device = first_device(request, elements);
  const bool is_simple = device != nullptr && device->is_open() && !device->has_own_memory() &&
                         device->declared().takes_any_step &&
                         !request.host->reporter().is_observed();
  return is_simple ? device : nullptr;
}

/// A step's call, on the stack and with nothing initialised that is not used.
class DirectCall {
 public:
  /// The step's operands are at hand.
  DirectCall(const Declaration& declared, const Step& step, DType dtype)
      : declared_(declared), shape_(step.shape) {
    std::array<std::uint16_t, 3> args{};
    DType operand = step.dtype;
    for (std::size_t k = 0; k < step.terms().size(); ++k) {
      args[k] = term(step.terms()[k]);
      operand = step.terms()[k].dtype;
    }
    const bool passes_on = step.op == TENON_OP_INPUT;
    cast(passes_on ? args[0] : emit(step.op, operand, step.dtype, args), step.dtype, dtype);
  }

  /// Whether the device has declared everything in it.
  [[nodiscard]] bool is_declared() const { return is_declared_; }

  tenon_status run(Device& device, const View& output, void* buffer, Message& message,
                   Reduction reduction = {}) {
    views_[view_count_] = abi_view(output, buffer);
    pointers_[view_count_] = &views_[view_count_];
    ++view_count_;
    const auto result = static_cast<std::uint16_t>(code_size_ - 1);
    const tenon_map_params params{.struct_size = sizeof params,
                                  .rank = static_cast<std::int32_t>(shape_.size()),
                                  .shape = shape_.data(),
                                  .instructions = code_.data(),
                                  .scalars = scalars_.data(),
                                  .results = &result,
                                  .instruction_count = code_size_,
                                  .scalar_count = scalar_count_,
                                  .reduction = reduction.kind,
                                  .axes = reduction.axes};
    return device.run(
        abi_call(TENON_SLOT_MAP, {pointers_.data(), view_count_}, view_count_ - 1, &params),
        message);
  }

 private:
  std::uint16_t term(const Term& term) {
    if (term.tensor == nullptr) {
      scalars_[scalar_count_] = term.scalar;
      return emit(TENON_OP_SCALAR, term.dtype, term.dtype, {scalar_count_++});
    }
    const TensorData& operand = *term.tensor;
    add_view(operand, operand.storage->host_copy());
    const auto input = static_cast<std::uint16_t>(view_count_ - 1);
    return cast(emit(TENON_OP_INPUT, operand.dtype, operand.dtype, {input}), operand.dtype,
                term.dtype);
  }

  std::uint16_t emit(tenon_op op, DType operand, DType result, std::array<std::uint16_t, 3> args) {
    is_declared_ =
        is_declared_ && declared_.maps(op, operand) && declared_.takes(TENON_SLOT_MAP, result);
    code_[code_size_] = {op, static_cast<std::uint16_t>(result), {args[0], args[1], args[2], 0}};
    return code_size_++;
  }

  std::uint16_t cast(std::uint16_t value, DType given, DType dtype) {
    return given == dtype ? value : emit(TENON_OP_CAST, given, dtype, {value});
  }

  void add_view(const View& view, void* buffer) {
    tenon_view& shown = views_[view_count_] = abi_view(view, buffer);
    if (view.shape != shape_) {
      shown.rank = static_cast<std::int32_t>(shape_.size());
      shown.shape = shape_.data();
      shown.strides = strides_[view_count_].data();
      write_broadcast_strides(view, shape_, strides_[view_count_].data());
    }
    pointers_[view_count_++] = &shown;
  }

  const Declaration& declared_;
  const Shape& shape_;
  bool is_declared_ = true;
  std::uint16_t code_size_ = 0;
  std::uint16_t scalar_count_ = 0;
  std::size_t view_count_ = 0;
  std::array<tenon_instruction, most_instructions_in_step> code_;
  std::array<tenon_scalar, 3> scalars_;
  std::array<tenon_view, 4> views_;
  std::array<const tenon_view*, 4> pointers_;
  std::array<std::array<std::int64_t, TENON_MAX_RANK>, 4> strides_;
};

/// `direct_device`, if the step's operands are at hand and it is not a copy that has a kernel of
/// its own.
Device* device_for(const Request& request, const Step& step) {
  Device* device = direct_device(request, count(step.shape));
  const auto is_ready = [](const Term& term) {
    return term.tensor == nullptr || term.tensor->storage->is_at_hand();
  };
  const bool fits = device != nullptr &&
                    !(step.op == TENON_OP_INPUT && device->has(TENON_SLOT_COPY)) &&
                    std::ranges::all_of(step.terms(), is_ready);
  return fits ? device : nullptr;
}

void note_call(Device& device, Storage& result) {
  result.origin.store(&device, std::memory_order_relaxed);
  device.counters.calls[TENON_SLOT_MAP].add();
}

}  // namespace

Tensor map_alike(const Request& request, const OpInfo& op, const TensorData& x,
                 const TensorData& y) {
  const std::int64_t elements = x.elements;
  Device* device = direct_device(request, elements);
  const DType dtype = op.result_dtype(x.dtype);
  if (device == nullptr || elements == 0 || !x.is_contiguous || !y.is_contiguous ||
      x.shape != y.shape || !x.storage->is_at_hand() || !y.storage->is_at_hand() ||
      !device->declared().maps(op.op, x.dtype) ||
      !device->declared().takes(TENON_SLOT_MAP, dtype)) {
    return {};
  }
  auto storage = new_storage(x.storage->shared_host(), elements * itemsize(dtype));
  static constexpr std::int64_t unit = 1;
  const auto flat = [&](DType type, void* buffer, std::int64_t offset) {
    return tenon_view{
        sizeof(tenon_view), static_cast<tenon_dtype>(type), 1, buffer, offset, &elements, &unit, 0};
  };
  const tenon_view left = flat(x.dtype, x.storage->host_copy(), x.offset);
  const tenon_view right = flat(y.dtype, y.storage->host_copy(), y.offset);
  const tenon_view output = flat(dtype, storage->for_first_write(device), 0);
  const std::array views{&left, &right, &output};
  const auto operand = static_cast<std::uint16_t>(x.dtype);
  const std::array<tenon_instruction, 3> code{{{TENON_OP_INPUT, operand, {0}},
                                               {TENON_OP_INPUT, operand, {1}},
                                               {op.op, static_cast<std::uint16_t>(dtype), {0, 1}}}};
  static constexpr std::uint16_t result = 2;
  const tenon_map_params params{sizeof params, 1, &elements, code.data(),       nullptr,
                                &result,       3, 0,         TENON_REDUCE_NONE, 0};
  Message message;
  if (device->run(abi_call(TENON_SLOT_MAP, views, 2, &params), message) != TENON_OK) {
    return {};
  }
  note_call(*device, *storage);
  return Internal::tensor_like(x, std::move(storage), dtype, request.placement());
}

bool run_directly(const Request& request, const Step& step, const View& output,
                  Reduction reduction) {
  const bool reduces = reduction.kind != TENON_REDUCE_NONE;
  Device* device = device_for(request, step);
  if (device == nullptr || (reduces && (device->has(TENON_SLOT_REDUCE) ||
                                        !device->declared().reductions[reduction.kind]))) {
    return false;
  }
  DirectCall call(device->declared(), step, reduces ? step.dtype : output.dtype);
  if (!call.is_declared()) {
    return false;
  }
  Storage& storage = *output.storage;
  Message message;
  if (call.run(*device, output, storage.for_first_write(device), message, reduction) != TENON_OK) {
    storage.discard();
    return false;
  }
  note_call(*device, storage);
  return true;
}

bool write_directly(const Request& request, const Step& step, const View& output, Damage& damage) {
  Storage& storage = *output.storage;
  Device* device = device_for(request, step);
  if (device == nullptr || !storage.is_at_hand() || storage.may_have_readers()) {
    return false;
  }
  Aliasing aliasing;
  for (const Term& term : step.terms()) {
    if (term.tensor != nullptr) {
      aliasing.add(*term.tensor, output);
    }
  }
  DirectCall call(device->declared(), step, output.dtype);
  if (aliasing.is_partial || !call.is_declared()) {
    return false;
  }
  Write write(output, device, {.reads_old_value = aliasing.is_exact}, damage);
  Message message;
  const tenon_status status = call.run(*device, output, write.buffer(), message);
  if (status == TENON_OK) {
    write.finish();
    note_call(*device, storage);
    return true;
  }
  if (status != TENON_DECLINED) {
    write.fail();
  }
  if (damage == Damage::fatal) {
    device->check(status, request.op(), message);
  }
  return false;
}

}  // namespace tenon::core
