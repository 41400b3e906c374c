#include "fusion/merge.hpp"

#include <algorithm>

#include "routing/negotiate.hpp"

namespace tenon::core {
namespace {

// These keep a loop's memory constant. Every chain ends in `reference`, which takes this much.
constexpr std::size_t most_instructions = 64;
constexpr std::size_t most_inputs = 12;
/// How much memory a program may keep alive that eager work would have freed, beyond one input.
constexpr std::int64_t most_retained_bytes = std::int64_t{32} << 20;
/// A program may keep alive twice what it reads of a storage, and this much more.
constexpr std::int64_t most_unread_bytes = std::int64_t{1} << 20;
/// A value that this many programs have copied is computed once for the rest.
constexpr int most_uses = 8;

/// An operand whose program joins the step's.
struct Joiner {
  const TensorData* operand;
  std::shared_ptr<Deferred> work;
};
using Joiners = SmallVector<Joiner, 3>;

std::uint64_t new_identities() {
  static std::atomic<std::uint64_t> last{0};
  return last.fetch_add(4, std::memory_order_relaxed);
}

bool should_join(const TensorData& operand, const Deferred& work, const Request& request,
                 const Step& step, const Device& device) {
  const bool is_whole = operand.dtype == work.dtype && operand.shape == work.shape &&
                        operand.offset == 0 && operand.strides == work.strides;
  // Storing a value costs more than repeating an op or two, but only once.
  const int runs_allowed = work.program.labels().size() <= 2 ? 2 : 1;
  return is_whole && operand.numel() == count(step.shape) && work.device == &device &&
         work.route.named() == request.named && work.uses < most_uses && work.runs < runs_allowed &&
         !retains_too_much(work.program);
}

/// In order of address, each storage once. The other operands are computed.
Joiners find_joiners(const Request& request, const Step& step, const Device& device) {
  Joiners joiners;
  for (const Term& term : step.terms()) {
    if (term.tensor == nullptr) {
      continue;
    }
    const TensorData& operand = *term.tensor;
    std::shared_ptr<Deferred> work = work_of(*operand.storage);
    if (work == nullptr || !should_join(operand, *work, request, step, device)) {
      evaluate(operand.storage);
    } else if (std::ranges::count(joiners, work, &Joiner::work) == 0) {
      joiners.push_back({&operand, std::move(work)});
    }
  }
  std::ranges::sort(joiners, {}, [](const Joiner& joiner) { return joiner.operand->storage; });
  return joiners;
}

Program build(const Request& request, const Step& step, DType dtype, const Joiners& joiners) {
  Program program;
  const std::uint64_t identity = new_identities();
  std::array<Program::Value, 3> args{};
  for (std::size_t k = 0; k < step.terms().size(); ++k) {
    const Term& term = step.terms()[k];
    if (term.tensor == nullptr) {
      args[k] = program.scalar(term.scalar, term.dtype, identity + k);
      continue;
    }
    const TensorData& operand = *term.tensor;
    const auto joiner = std::ranges::find(joiners, operand.storage,
                                          [](const Joiner& one) { return one.operand->storage; });
    args[k] =
        joiner != joiners.end() ? program.append(joiner->work->program) : program.input(operand);
    args[k] = program.cast(args[k], term.dtype);
  }
  const bool passes_on = step.op == TENON_OP_INPUT;
  program.result =
      program.cast(passes_on ? args[0] : program.apply(step.op, step.dtype, args), dtype);
  program.name(request.label, identity);
  return program;
}

bool fits(const Program& program, const Sink& sink, Device& device) {
  return program.instructions().size() <= most_instructions &&
         program.labels().size() <= most_instructions && program.inputs().size() <= most_inputs &&
         refusal(device, MapJob(program, sink).map()).empty();
}

}  // namespace

bool retains_too_much(const Program& program) {
  std::int64_t total = 0;
  std::int64_t largest = 0;
  for (const View& input : program.inputs()) {
    if (input.storage.use_count() == 1) {
      total += input.storage->bytes();
      largest = std::max(largest, input.storage->bytes());
    }
  }
  return total - largest > most_retained_bytes;
}

bool reads_a_sliver(const Program& program) {
  return std::ranges::any_of(program.inputs(), [](const View& input) {
    return (input.storage->bytes() - most_unread_bytes) / 2 > input.numel() * itemsize(input.dtype);
  });
}

Program plain_program(const Request& request, const Step& step, DType dtype) {
  return build(request, step, dtype, {});
}

Merge::Merge(const Request& request, const Step& step, DType dtype, const Sink& sink,
             Device& device) {
  // Each round that does not end has seen one more operand computed, here or by another thread.
  for (;; locks_.clear()) {
    const Joiners joiners = find_joiners(request, step, device);
    program = build(request, step, dtype, joiners);
    if (!joiners.empty() && !fits(program, sink, device)) {
      const auto size = [](const Joiner& one) { return one.work->program.instructions().size(); };
      evaluate(std::ranges::max_element(joiners, {}, size)->operand->storage);
      continue;
    }
    const bool is_current = std::ranges::all_of(joiners, [&](const Joiner& joiner) {
      locks_.emplace_back(joiner.operand->storage->value_mutex);
      return joiner.operand->storage->deferred == joiner.work;
    });
    if (!is_current) {
      continue;
    }
    for (const Joiner& joiner : joiners) {
      ++joiner.work->uses;
      parts.push_back(joiner.work);
      std::ranges::copy_if(joiner.work->parts, std::back_inserter(parts), [&](const auto& part) {
        const auto alive = part.lock();
        return alive != nullptr &&
               std::ranges::count(parts, alive, &std::weak_ptr<Deferred>::lock) == 0;
      });
    }
    return;
  }
}

}  // namespace tenon::core
