#include "run/claims.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace tenon::check {
namespace {

/// Any one of these will do.
struct Needs {
  std::vector<tenon_slot> slots;
  std::optional<tenon_op> instruction;
  tenon_reduction reduction = TENON_REDUCE_NONE;
};

Needs reducing(tenon_reduction reduction) { return {{TENON_SLOT_REDUCE}, {}, reduction}; }

const std::map<std::string, Needs>& needs_by_op() {
  static const auto table = [] {
    std::map<std::string, Needs> all{
        {"astype", {{}, TENON_OP_CAST}},
        {"where", {{}, TENON_OP_WHERE}},
        {"copy", {{TENON_SLOT_COPY, TENON_SLOT_MAP}}},
        {"assign", {{TENON_SLOT_COPY, TENON_SLOT_MAP}}},
        {"stack", {{TENON_SLOT_STACK, TENON_SLOT_COPY, TENON_SLOT_MAP}}},
        {"concatenate", {{TENON_SLOT_CONCATENATE, TENON_SLOT_COPY, TENON_SLOT_MAP}}},
        {"full", {{TENON_SLOT_MAP}}},
        {"eye", {{}, TENON_OP_INDEX}},
        {"linspace", {{}, TENON_OP_INDEX}},
        {"arange", {{}, TENON_OP_INDEX}},
        {"fftfreq", {{TENON_SLOT_FFTFREQ}, TENON_OP_INDEX}},
        {"chain", {{TENON_SLOT_MAP}}},
        {"sum", reducing(TENON_REDUCE_SUM)},
        {"mean", {{TENON_SLOT_MEAN, TENON_SLOT_REDUCE}, {}, TENON_REDUCE_SUM}},
        {"var", {{}, {}, TENON_REDUCE_SUM}},
        {"prod", reducing(TENON_REDUCE_PROD)},
        {"min", reducing(TENON_REDUCE_MIN)},
        {"max", reducing(TENON_REDUCE_MAX)},
        {"argmin", reducing(TENON_REDUCE_ARGMIN)},
        {"argmax", reducing(TENON_REDUCE_ARGMAX)},
        {"any", reducing(TENON_REDUCE_MAX)},
        {"all", reducing(TENON_REDUCE_MIN)},
        {"cumsum", {{TENON_SLOT_SCAN}}},
        {"cumprod", {{TENON_SLOT_SCAN}}},
        {"take", {{TENON_SLOT_GATHER}}},
        {"take_along_axis", {{TENON_SLOT_GATHER}}},
        {"put", {{TENON_SLOT_SCATTER}}},
        {"sort", {{TENON_SLOT_SORT}}},
        {"argsort", {{TENON_SLOT_SORT}}},
        {"partition", {{TENON_SLOT_SORT}}},
        {"argpartition", {{TENON_SLOT_SORT}}},
        {"searchsorted", {{TENON_SLOT_SEARCH}}},
        {"mask", {{TENON_SLOT_REPEAT}}},
        {"nonzero", {{TENON_SLOT_REPEAT}}},
        {"repeat", {{TENON_SLOT_REPEAT}}},
        {"interp", {{TENON_SLOT_INTERP}}},
        {"matmul", {{TENON_SLOT_MATMUL}}},
        {"einsum", {{TENON_SLOT_EINSUM, TENON_SLOT_MATMUL}}},
        {"cholesky", {{TENON_SLOT_CHOLESKY}}},
        {"solve", {{TENON_SLOT_SOLVE}}},
        {"inv", {{TENON_SLOT_INV, TENON_SLOT_SOLVE}}},
        {"det", {{TENON_SLOT_DET}}},
        {"lu", {{TENON_SLOT_LU}}},
        {"qr", {{TENON_SLOT_QR}}},
        {"eigh", {{TENON_SLOT_EIGH}}},
        {"eig", {{TENON_SLOT_EIG}}},
        {"svd", {{TENON_SLOT_SVD}}},
        {"conv", {{TENON_SLOT_CONVOLVE, TENON_SLOT_MATMUL}}},
        {"conv_transpose", {{TENON_SLOT_CONVOLVE, TENON_SLOT_MATMUL}}},
        {"conv_transpose_filters", {{TENON_SLOT_CONVOLVE, TENON_SLOT_MATMUL}}},
        {"fft", {{TENON_SLOT_FFT}}},
        {"ifft", {{TENON_SLOT_FFT}}},
        {"rfft", {{TENON_SLOT_FFT}}},
        {"irfft", {{TENON_SLOT_FFT}}},
        {"rand", {{TENON_SLOT_RANDOM}}},
        {"randint", {{TENON_SLOT_RANDOM}}},
        {"randn", {{TENON_SLOT_RANDN}}},
    };
    for (const OpInfo& op : elementwise_ops) {
      all[std::string(op.name)].instruction = op.op;
    }
    all["abs"].slots = {TENON_SLOT_ABS};
    return all;
  }();
  return table;
}

}  // namespace

bool claims(const core::Declaration& declared, const std::string& op, DType dtype) {
  const Needs& needs = needs_by_op().at(op);
  const bool has_map = declared.takes(TENON_SLOT_MAP, dtype);
  const auto takes = [&](tenon_slot slot) { return declared.takes(slot, dtype); };
  return std::ranges::any_of(needs.slots, takes) ||
         (has_map && needs.instruction &&
          declared.maps(*needs.instruction, needs.instruction == TENON_OP_INDEX ? int64 : dtype)) ||
         (has_map && needs.reduction != TENON_REDUCE_NONE && declared.reductions[needs.reduction]);
}

}  // namespace tenon::check
