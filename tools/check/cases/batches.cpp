#include "cases/batches.hpp"

#include <map>

namespace tenon::check {
namespace {

struct Suite {
  std::string name;
  std::vector<std::string> ops;
  std::function<void(Random&, const Sink&, DType)> draw;
  std::vector<DType> dtypes{all_dtypes.begin(), all_dtypes.end()};
};

/// FNV-1a, which unlike std::hash is the same everywhere.
std::uint64_t mixed(std::uint64_t seed, std::string_view text) {
  for (const unsigned char letter : text) {
    seed = (seed ^ letter) * 0x100'0000'01B3U;
  }
  return seed;
}

Suite suite_of(const OpInfo& op, std::uint64_t seed, const Maps& maps) {
  Suite suite{std::string(op.name), {std::string(op.name)}};
  std::erase_if(suite.dtypes, [&](DType dtype) { return !op.takes(dtype); });
  std::vector<DType> mapped = suite.dtypes;
  std::erase_if(mapped, [&](DType dtype) { return !maps(op.op, dtype); });
  const auto large =
      mapped.empty() ? std::optional<DType>() : Random(mixed(seed, op.name)).pick(mapped);
  suite.draw = [&op, large](Random& random, const Sink& sink, DType dtype) {
    elementwise_cases(random, sink, dtype, op, large.value_or(dtype) == dtype);
  };
  return suite;
}

std::vector<Suite> other_suites(const Maps& maps) {
  const auto chains = [&](auto draw) {
    return [=](Random& random, const Sink& sink, DType dtype) { draw(random, sink, dtype, maps); };
  };
  const std::vector factored{float32, float64, complex64, complex128};
  return {
      {"movement",
       {"astype", "where", "copy", "assign", "stack", "concatenate", "full", "eye", "linspace",
        "arange", "fftfreq"},
       movement_cases},
      {"chains", {"chain"}, chains(exact_chain_cases)},
      {"rounded-chains", {"chain"}, chains(rounded_chain_cases)},
      {"reductions",
       {"sum", "mean", "var", "prod", "min", "max", "argmin", "argmax", "any", "all"},
       reduction_cases},
      {"scans", {"cumsum", "cumprod"}, scan_cases},
      {"ordering", {"take", "take_along_axis", "put", "sort", "argsort"}, ordering_cases},
      {"selections",
       {"partition", "argpartition", "searchsorted", "mask", "nonzero", "repeat", "interp"},
       selection_cases},
      {"contractions", {"matmul", "einsum"}, contraction_cases},
      {"decompositions", {"cholesky", "solve", "inv", "det"}, decomposition_cases, factored},
      {"triangular", {"lu", "qr"}, triangular_cases, factored},
      {"spectral", {"eigh", "eig", "svd"}, spectral_cases, factored},
      {"convolutions",
       {"conv", "conv_transpose", "conv_transpose_filters"},
       convolution_cases,
       {float16, bfloat16, float32, float64, complex64, complex128}},
      {"transforms", {"fft", "ifft", "rfft", "irfft"}, fft_cases, {complex64, complex128}},
      {"generators",
       {"rand", "randn", "randint"},
       generator_cases,
       {uint64, float16, bfloat16, float32, float64, complex64, complex128}},
  };
}

void add_batches(std::vector<Batch>& all, std::uint64_t seed, const std::string& group,
                 const Suite& suite) {
  for (const DType dtype : suite.dtypes) {
    const std::string label = suite.name + "/" + std::string(name(dtype));
    const auto draw = [dtype, any = suite.draw](Random& random, const Sink& sink) {
      any(random, sink, dtype);
    };
    all.push_back({group, label, dtype, suite.ops, draw, mixed(seed, label)});
  }
}

}  // namespace

std::vector<Case> Batch::cases() const {
  std::multimap<std::int64_t, Case> by_size;
  Random random(seed);
  draw(random, [&](Case example) {
    const std::int64_t size = example.size();
    by_size.emplace(size, std::move(example));
  });
  std::vector<Case> all;
  all.reserve(by_size.size());
  for (auto& [size, example] : by_size) {
    all.push_back(std::move(example));
  }
  return all;
}

bool maps_everything(tenon_op /*op*/, DType /*dtype*/) { return true; }

std::vector<Batch> batches(std::uint64_t seed, const Maps& maps) {
  std::vector<Batch> all;
  for (const OpInfo& op : elementwise_ops) {
    add_batches(all, seed, "elementwise", suite_of(op, seed, maps));
  }
  for (const Suite& suite : other_suites(maps)) {
    add_batches(all, seed, suite.name, suite);
  }
  return all;
}

std::vector<Batch> named_batches(std::uint64_t seed, const NamedOp& op,
                                 const std::vector<DType>& dtypes) {
  const std::string label = std::string(named_prefix) + op.name;
  const auto draw = [op, dtypes](Random& random, const Sink& sink, DType dtype) {
    named_cases(random, sink, dtype, op, dtypes);
  };
  std::vector<Batch> all;
  add_batches(all, seed, std::string(all_named), {label, {label}, draw, dtypes});
  return all;
}

}  // namespace tenon::check
