#include "linalg/decompose.hpp"

#include <limits>
#include <tenon/plugin/guard.hpp>

#include "linalg/blas.hpp"
#include "linalg/factorings.hpp"
#include "linalg/linalg.hpp"

namespace tenon::cpu {
namespace {

using namespace linalg;

/// Empty lanes cost as much as full ones, so a lone matrix goes to LAPACK sooner.
bool suits_lanes(const tenon_call& call) {
  const tenon_view& a = *call.inputs[0];
  const bool fills_lanes = plugin::extent(a, plugin::leading_axes(a.rank - 2)) >= 4;
  const int64_t limit = fills_lanes ? 32 : 16;
  return order(call) <= limit && result_columns(call) <= 2 * limit;
}

void decompose(Device& device, const tenon_call& call,
               void (*in_blocks)(Device&, const tenon_call&)) {
  if (suits_lanes(call)) {
    decompose_in_lanes(device, call);
    return;
  }
  if (std::max(order(call), result_columns(call)) > std::numeric_limits<int>::max()) {
    plugin::decline("a matrix is too wide for LAPACK's 32-bit sizes");
  }
  require_blas();
  in_blocks(device, call);
}

}  // namespace

void cholesky(Device& device, const tenon_call& call) {
  decompose(device, call, cholesky_in_blocks);
}

void solve_by_lu(Device& device, const tenon_call& call) { decompose(device, call, lu_in_blocks); }

void lu(Device& device, const tenon_call& call) {
  require_blas();
  lu_in_blocks(device, call);
}

}  // namespace tenon::cpu
