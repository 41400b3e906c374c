#include "map/kernels/table.hpp"

#include <algorithm>
#include <string>
#include <tenon/plugin/guard.hpp>

namespace tenon::cpu::map {
namespace {

/// The operand from element `start` on.
Operand skip(const Operand& operand, DType dtype, std::int64_t start) {
  const auto* bytes = static_cast<const std::byte*>(operand.data);
  return {bytes + ((start & operand.mask) * itemsize(dtype)), operand.mask};
}

/// A dtype by way of which a cast gives the same result, with kernels that are vectorised.
std::optional<DType> stopover(DType from, DType to) {
  if (is_half(from) && to != float32) {
    return float32;
  }
  const DType part = to == complex64 ? float32 : float64;
  return is_complex(to) && !is_complex(from) && from != part ? std::optional(part) : std::nullopt;
}

[[noreturn]] void decline_instruction(tenon_op op) {
  plugin::decline("map: expected a known op on a dtype that it takes, got op " +
                  std::to_string(op));
}

}  // namespace

Kernels::Kernels(const Isa& isa) {
  add_portable_operations(*this);
  add_portable_casts(*this);
  add_portable_reductions(*this);
  add_vector_arithmetic(*this, isa);
  add_vector_functions(*this, isa);
  add_vector_complex(*this, isa);
  add_vector_integers(*this, isa);
  add_vector_casts(*this, isa);
  add_vector_chains(*this, isa);
  add_vector_moves(*this, isa);
  for (const DType dtype : all_dtypes) {
    reduction(TENON_REDUCE_SUM, dtype).combine = operation(TENON_OP_ADD, dtype);
    reduction(TENON_REDUCE_PROD, dtype).combine = operation(TENON_OP_MULTIPLY, dtype);
  }
  describe_operations();
  add_vector_reductions(*this, isa);
}

void Kernels::describe_operations() {
  for (const DType dtype : all_dtypes) {
    for (const OpInfo& row : elementwise_ops) {
      Operation& entry = operation(row.op, dtype);
      if (is_half(dtype) && row.takes(dtype) && entry.kernel == nullptr) {
        set(row.op, dtype, operation(row.op, float32).kernel, costly);
        entry.widened = true;
      }
      entry.arity = static_cast<std::uint8_t>(row.arity);
      entry.operands.fill(dtype);
      entry.result = row.result_dtype(dtype);
    }
    Operation& where = operation(TENON_OP_WHERE, dtype);
    where = {where.kernel, where.cost, 3, {boolean, dtype, dtype}, dtype};
    for (auto& kind : reductions_.front()) {
      Operation& entry = kind[index(dtype)].combine;
      entry = {entry.kernel, cheap, 2, {dtype, dtype}, dtype};
    }
    for (const DType to : all_dtypes) {
      Operation& entry = cast(dtype, to);
      entry = {entry.kernel,        entry.cost,        1, {dtype}, to, false,
               stopover(dtype, to), entry.by_stretches};
    }
  }
}

const Operation& Kernels::operation(const tenon_instruction* instructions, int n) {
  const tenon_instruction& instruction = instructions[n];
  if (instruction.op >= operations_.size()) {
    decline_instruction(instruction.op);
  }
  const int last_source = instruction.args[instruction.op == TENON_OP_WHERE ? 2 : 0];
  const auto dtype = static_cast<DType>(instructions[last_source].dtype);
  const Operation& found = instruction.op == TENON_OP_CAST
                               ? cast(dtype, static_cast<DType>(instruction.dtype))
                               : operation(instruction.op, dtype);
  if (found.kernel == nullptr) {
    decline_instruction(instruction.op);
  }
  return found;
}

void Kernels::apply_by_stretches(const Operation& operation, std::byte* result,
                                 const Operand* operands, std::int64_t count) const {
  const std::int64_t body = count - (count % stretch);
  operation.by_stretches(result, operands, body);
  if (body < count) {
    std::array<Operand, 3> ends;
    for (int k = 0; k < operation.arity; ++k) {
      ends[k] = skip(operands[k], operation.operands[k], body);
    }
    apply_in_parts(operation, result + (body * itemsize(operation.result)), ends.data(),
                   count - body);
  }
}

void Kernels::cast_twice(const Operation& operation, std::byte* result, const Operand& operand,
                         std::int64_t count) const {
  constexpr std::int64_t piece = 512;
  alignas(64) std::array<double, piece> halfway;
  const Operand middle{halfway.data()};
  const DType from = operation.operands[0];
  const std::size_t via = index(operation.via.value_or(from));
  for (std::int64_t start = 0; start < count; start += piece) {
    const std::int64_t length = std::min(piece, count - start);
    const Operand source = skip(operand, from, start);
    apply(casts_[index(from)][via], halfway.data(), &source, length);
    apply(casts_[via][index(operation.result)], result + (start * itemsize(operation.result)),
          &middle, length);
  }
}

void Kernels::apply_in_parts(const Operation& operation, std::byte* result, const Operand* operands,
                             std::int64_t count) const {
  const auto run = [&](std::byte* target, const Operand* sources, std::int64_t length) {
    if (operation.widened) {
      apply_widened(operation, target, sources, length);
    } else if (operation.via && length > chunk) {
      cast_twice(operation, target, *sources, length);
    } else {
      operation.kernel(target, sources, length);
    }
  };
  const std::int64_t tail = count % chunk;
  const std::int64_t body = count - tail;
  if (tail == 0) {
    run(result, operands, count);
    return;
  }
  // The tail goes first and into a buffer, since the result may overwrite an operand. A whole chunk
  // that overlaps the body needs no copy of the operands.
  const bool overlap = body > 0 && operation.cost < very_costly;
  const std::int64_t start = overlap ? count - chunk : body;
  alignas(64) std::array<std::array<std::byte, chunk * max_itemsize>, 4> buffers;
  std::array<Operand, 3> ends;
  for (int k = 0; k < operation.arity; ++k) {
    ends[k] = skip(operands[k], operation.operands[k], start);
    if (!overlap && ends[k].mask == Operand::dense) {
      pad(buffers[k].data(), chunk, ends[k].data, tail, itemsize(operation.operands[k]));
      ends[k].data = buffers[k].data();
    }
  }
  run(buffers.back().data(), ends.data(), count - start);
  if (body > 0) {
    run(result, operands, body);
  }
  const std::int64_t size = itemsize(operation.result);
  copy_bytes(result + (start * size), buffers.back().data(), (count - start) * size);
}

void Kernels::apply_widened(const Operation& operation, std::byte* result, const Operand* operands,
                            std::int64_t count) const {
  constexpr std::int64_t piece = 512;
  alignas(64) std::array<std::array<float, piece>, 2> wide;
  const DType half = operation.operands[0];
  const Kernel widen = casts_[index(half)][index(float32)].kernel;
  const Kernel narrow = casts_[index(float32)][index(half)].kernel;
  for (std::int64_t start = 0; start < count; start += piece) {
    const std::int64_t length = std::min(piece, count - start);
    std::array<Operand, 2> sources{};
    for (int k = 0; k < operation.arity; ++k) {
      const Operand source = skip(operands[k], half, start);
      widen(wide[k].data(), &source, source.mask == Operand::dense ? length : chunk);
      sources[k] = {wide[k].data(), source.mask};
    }
    std::byte* target = result + (start * itemsize(operation.result));
    if (operation.result == boolean) {
      operation.kernel(target, sources.data(), length);
    } else {
      alignas(64) std::array<float, piece> unrounded;
      operation.kernel(unrounded.data(), sources.data(), length);
      const Operand source{unrounded.data()};
      narrow(target, &source, length);
    }
  }
}

}  // namespace tenon::cpu::map
