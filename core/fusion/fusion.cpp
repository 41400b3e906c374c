#include "fusion/fusion.hpp"

#include <algorithm>

#include "autograd/record.hpp"
#include "fusion/deferred.hpp"
#include "fusion/direct.hpp"
#include "fusion/layout.hpp"
#include "fusion/merge.hpp"
#include "routing/load.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

bool has_deferred_term(const Step& step) {
  return std::ranges::any_of(step.terms(), [](const Term& term) {
    return term.tensor != nullptr && term.tensor->storage->state != Storage::State::ready;
  });
}

/// Whether the step is worth recording on host memory.
bool is_large_step(const Step& step, std::int64_t elements) {
  if (elements < fewest_deferred) {
    return false;
  }
  std::int64_t widest = itemsize(step.dtype);
  for (const Term& term : step.terms()) {
    if (term.tensor != nullptr) {
      widest = std::max<std::int64_t>(widest, itemsize(term.tensor->dtype));
    }
  }
  return elements >= fewest_deferred_bytes / widest || has_deferred_term(step);
}

/// A copy is row-major, and so is a part of a composition, whose next step may want a view of it.
View new_result(const Request& request, const Step& step) {
  View view = request.new_view(step.shape, step.dtype);
  if (view.rank() > 1 && view.numel() >= fewest_deferred && request.label.within.empty() &&
      !step.terms().empty()) {
    const TensorData* source = step.terms().front().tensor;
    if (step.op != TENON_OP_INPUT || (source != nullptr && source->dtype != step.dtype)) {
      follow_operands(step, view);
    }
  }
  return view;
}

/// Temporaries live to the end of the caller's expression; this frees their memory sooner.
void release_expiring(const Step& step, const Tensor* except = nullptr) {
  for (const Term& term : step.terms()) {
    if (term.expiring != nullptr && term.expiring != except) {
      *term.expiring = Tensor();
    }
  }
}

/// Runs a program whose inputs are computed.
void run(const Route& route, const Program& program, const Sink& sink) {
  const MapJob whole(program, sink);
  const std::span<const View> inputs = whole.map().inputs;
  Aliasing aliasing;
  for (const View& input : sink.in_place ? inputs : std::span<const View>()) {
    aliasing.add(input, sink.output);
  }
  if (!aliasing.is_partial) {
    const bool copies_itself = aliasing.is_exact && program.instructions().size() == 1;
    if (!copies_itself) {
      dispatch(route, whole.job());
    }
    return;
  }
  const Label& label = program.labels().back();
  const View aside =
      new_view(label.called(), route.host().shared_from_this(), sink.shape, sink.output.dtype);
  run(route, program, {aside, sink.shape});
  Program copy;
  copy.result = copy.input(aside);
  copy.name({"copy", label.called()}, 0);
  run(route, copy, sink);
}

/// Makes the merged program the value of the sink's storage. False if it may not be read late.
bool defer(Merge& merge, const Route& route, Device& device, const Sink& sink) {
  const std::shared_ptr<Storage>& storage = sink.output.storage;
  const std::shared_ptr<Deferred> work(new Deferred{std::move(merge.program), sink.shape,
                                                    sink.output.strides, sink.output.dtype, route,
                                                    &device, std::move(merge.parts)});
  inherit_history(work->program.inputs(), *storage);
  storage->origin = &device;
  storage->deferred = work;
  storage->state = Storage::State::deferred;
  bool may_wait = true;
  for (const View& input : work->program.inputs()) {
    may_wait = input.storage->add_reader(storage) && may_wait;
  }
  return may_wait;
}

/// Routes the step, joins it with its operands, and runs or defers it.
void submit(const Request& request, const Step& step, const Sink& sink, When when) {
  const bool reduces = sink.reduction.kind != TENON_REDUCE_NONE;
  const DType dtype = reduces ? step.dtype : sink.output.dtype;
  Program plain = plain_program(request, step, dtype);
  const MapJob alone(plain, sink);
  const Route route(request, &alone.map());

  const bool is_large = is_large_step(step, count(step.shape));
  const bool may_defer = when == When::may_defer && request.host->config().fusion &&
                         (is_large || route.chain().front()->has_own_memory()) &&
                         !reads_a_sliver(plain);
  if (!may_defer && !has_deferred_term(step)) {
    run(route, plain, sink);
    return;
  }
  Device& device = choose(route, alone.job());
  {
    Merge merge = has_deferred_term(step) ? Merge(request, step, dtype, sink, device)
                                          : Merge(std::move(plain));
    if (!may_defer || !device.has(TENON_SLOT_MAP) || !(is_large || device.has_own_memory())) {
      run(route, merge.program, sink);
      note_run(merge.parts);
      return;
    }
    if (defer(merge, route, device, sink)) {
      return;
    }
  }
  evaluate(sink.output.storage);
}

/// Whether nobody can look at the term's value after this step.
bool dies_with_the_step(const Term& term) {
  if (term.expiring == nullptr) {
    return false;
  }
  const TensorData& operand = *term.tensor;
  return operand.references == 1 && operand.storage.use_count() == 1;
}

void write_by_route(const Request& request, const Step& step, const Tensor& out) {
  // `x += f(x)` need not store f(x) just because it reads x.
  SmallVector<const Storage*, 3> spared;
  for (const Term& term : step.terms()) {
    if (dies_with_the_step(term) && term.expiring != &out) {
      spared.push_back(term.tensor->storage.get());
    }
  }
  const View& output = data(out);
  prepare_to_write(output.storage, {spared.data(), spared.size()});
  submit(request, step, {output, step.shape, {}, true}, When::now);
}

/// A primitive with a derivative stops the recording while its kernel runs, so this one has none.
void note_missing_derivative(const Request& request, const Call& call) {
  if (std::ranges::none_of(call.inputs, is_inexact, &View::dtype)) {
    return;
  }
  if (call.in_place) {
    fail<GradientError>("{}: cannot record a write in place", request.op());
  }
  request.lacks_derivative = true;
}

}  // namespace

Tensor map(const Request& request, const Step& step, When when) {
  if (is_recorded(step)) {
    return recorded_map(request, step, when);
  }
  Tensor result = request.result(new_result(request, step));
  const View& output = data(result);
  const std::int64_t elements = output.numel();
  if (elements == 0) {
    settle(request, output);
  } else if ((when == When::may_defer && is_large_step(step, elements)) ||
             !run_directly(request, step, output)) {
    submit(request, step, {output, step.shape}, when);
  }
  release_expiring(step);
  if (const std::shared_ptr<Deferred> work = work_of(*output.storage);
      work != nullptr && retains_too_much(work->program)) {
    evaluate(output.storage);
  }
  return result;
}

void map_into(const Request& request, const Step& step, const Tensor& out) {
  const TensorData& output = data(out);
  if (is_write_recorded(output) || (is_recorded(step) && is_inexact(output.dtype))) {
    recorded_map_into(request, step, out);
    return;
  }
  Damage damage = Damage::none;
  spoiling_on_failure(*output.storage, damage, [&] {
    if (output.numel() != 0 && !write_directly(request, step, output, damage)) {
      write_by_route(request, step, out);
    }
  });
  release_expiring(step, &out);
}

void map_reduce(const Request& request, const Step& step, Reduction reduction, const View& output) {
  request.lacks_derivative |= is_recorded(step);
  if (count(step.shape) >= fewest_deferred || !run_directly(request, step, output, reduction)) {
    submit(request, step, {output, step.shape, reduction}, When::now);
  }
}

bool run_kernel(const Request& request, const Call& call,
                std::initializer_list<tenon_slot> lowered_onto) {
  if (is_recorded(request)) {
    note_missing_derivative(request, call);
  }
  if (call.outputs.front().numel() == 0) {
    if (!call.in_place) {
      settle(request, call.outputs.front());
    }
    return true;
  }
  for (const View& input : call.inputs) {
    evaluate(input.storage);
  }
  if (call.in_place) {
    prepare_to_write(call.outputs.front().storage);
  }
  Job job{{&call, 1}, {&request.label, 1}};
  for (const tenon_slot slot : lowered_onto) {
    job.lowered_onto.set(slot);
  }
  return dispatch(Route(request, &call), job);
}

bool is_offered(const Request& request, tenon_slot slot) {
  const Preferences& preferences = request.host->preferences();
  const auto has_it = [&](const Device* device) {
    return device != &preferences.reference() && device->has(slot);
  };
  if (request.named != nullptr) {
    return (request.named->has(slot) && request.named->available()) ||
           std::ranges::any_of(preferences.fallbacks, has_it);
  }
  // A device that the call may never reach must not keep the host's work from being fused.
  const bool joins = slot == TENON_SLOT_CONCATENATE || slot == TENON_SLOT_STACK;
  const auto needs_it = [&](Device* device) {
    return device->has(slot) && (!device->has(TENON_SLOT_MAP) || device == preferences.preferred ||
                                 (joins && device->is_open() && is_real_hardware(*device)));
  };
  return std::ranges::any_of(preferences.on_host, has_it) ||
         std::ranges::any_of(preferences.with_own_memory, needs_it);
}

Device& settle(const Request& request, const View& view) {
  Device* plain = request.plain_device();
  Device& device = plain != nullptr ? *plain : Route(request, {}).first_available();
  view.storage->origin.store(&device, std::memory_order_relaxed);
  return device;
}

}  // namespace tenon::core
