#include "run/plan.hpp"

#include <algorithm>

#include "plugins/loader.hpp"
#include "run/claims.hpp"
#include "support/errors.hpp"

namespace tenon::check {
namespace {

bool selects(const std::vector<std::string>& wanted, std::string_view word) {
  return wanted.empty() || std::ranges::count(wanted, word) > 0;
}

std::vector<Batch> built_in_ops(const Request& request, const core::Declaration& declared) {
  std::vector<Batch> plan =
      batches(request.seed, [&](tenon_op op, DType dtype) { return declared.maps(op, dtype); });
  for (Batch& batch : plan) {
    std::erase_if(batch.ops, [&](const std::string& op) {
      return !selects(request.ops, op) || !claims(declared, op, batch.dtype);
    });
  }
  std::erase_if(plan, [](const Batch& batch) {
    return batch.ops.empty() || batch.suite == "rounded-chains";
  });
  return plan;
}

void add_own_ops(std::vector<Batch>& plan, const Request& request, const Device& device) {
  std::vector<DType> dtypes(all_dtypes.begin(), all_dtypes.end());
  std::erase_if(dtypes,
                [&](DType dtype) { return !device.declared.takes(TENON_SLOT_NAMED, dtype); });
  std::vector<std::string> unknown = request.ops;
  for (const tenon_named_op* op : core::named_ops(device.table)) {
    const std::string label = std::string(named_prefix) + op->name;
    std::erase(unknown, label);
    if (selects(request.ops, label) || selects(request.ops, all_named)) {
      std::ranges::move(named_batches(request.seed, {op->name, op->input_count}, dtypes),
                        std::back_inserter(plan));
    }
  }
  for (const std::string& op : unknown) {
    if (op.starts_with(named_prefix)) {
      core::fail<ValueError>("check: {} has no op called '{}'", device.table.backend_name,
                             op.substr(named_prefix.size()));
    }
  }
}

/// Neighbours cost about the same, so dealing them out in turn evens the shares.
std::vector<Batch> share_of(const std::vector<Batch>& plan, const Shard& shard) {
  std::vector<Batch> share;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    if (i % shard.count == shard.number - 1) {
      share.push_back(plan[i]);
    }
  }
  return share;
}

}  // namespace

std::vector<Batch> plan_for(const Request& request, const Device& device) {
  std::vector<Batch> plan = built_in_ops(request, device.declared);
  add_own_ops(plan, request, device);
  std::erase_if(plan, [&](const Batch& batch) {
    return !selects(request.dtypes, name(batch.dtype)) ||
           (!request.only_case.empty() && request.only_batch() != batch.name);
  });
  return share_of(plan, parse_shard(request.shard).value_or(Shard{}));
}

}  // namespace tenon::check
