// `matmul` and `einsum`: chooses a method by shape and strides, and spreads it over the threads.
#include "linalg/contract.hpp"

#include <tenon/plugin/guard.hpp>
#include <utility>

#include "device/sharing.hpp"
#include "linalg/direct.hpp"
#include "linalg/gemm.hpp"
#include "linalg/linalg.hpp"
#include "linalg/repack.hpp"

namespace tenon::cpu::linalg {
namespace {

enum class Method : std::uint8_t { rows, dots, gemm };

/// How many uses of an element repay a copy of it.
constexpr int64_t reuse_for_copy = 8;

bool suits_gemm(const Block& block) {
  if (block.n.c != 1) {
    return false;
  }
  // Packing pays once b outgrows the L1 cache, and sooner if its rows cannot be read in place.
  constexpr int64_t cached_bytes = 16 << 10;
  const bool b_is_large = block.k.size * block.n.size > cached_bytes / itemsize(block.b_dtype);
  const int64_t reuse = (block.n.b == 1 ? 3 : 1) * reuse_for_copy;
  if (block.k.size <= 8) {
    // Sums this short gain only if packing spares a copy of all of b, for few rows.
    return b_is_large && block.n.b != 1 && block.m.size > 2 && block.m.size <= 2 * reuse &&
           block.a_dtype == block.b_dtype;
  }
  if (b_is_large) {
    return block.m.size >= (is_complex(block.a_dtype) ? reuse / 2 : reuse);
  }
  // So does gemm's larger tile, where there are many of them to fill.
  return block.a_dtype == block.b_dtype && block.m.size >= 48 &&
         block.n.size >= panel_bytes / itemsize(block.b_dtype);
}

/// Whether the sums are long, and one side of the result too short to fill a vector.
bool suits_long_dots(const Block& block) {
  if (block.k.a != 1 || block.k.size < 64) {
    return false;
  }
  const int64_t size = itemsize(block.c_dtype());
  const bool is_very_long = block.k.size >= 256;
  if (block.k.b == 1 && is_very_long && std::min(block.m.size, block.n.size) <= 8) {
    return true;
  }
  return block.n.size <= (is_very_long ? 8 : 4) && block.n.size * size <= 32 &&
         (block.k.b == 1 || block.m.size >= reuse_for_copy * divide_up(block.n.size, 2));
}

/// Whether the innermost loop of all three tensors is the batch, as in `tm,tm->m`.
bool batch_is_contiguous(const Block& block) {
  return block.batch.a == 1 && block.batch.b == 1 && block.batch.c == 1;
}

Method choose_method(const Block& block) {
  if (suits_long_dots(block) || has_pairs(block) ||
      (has_short_rows(block) && block.m.size < reuse_for_copy)) {
    return Method::dots;
  }
  if (suits_gemm(block)) {
    return Method::gemm;
  }
  const bool dots_are_short = block.k.size < 8 && block.m.size > 2 && block.n.size >= 64;
  const bool b_repays_copy = block.m.size >= reuse_for_copy || dots_are_short;
  return block.n.c == 1 && (block.n.b == 1 || b_repays_copy) ? Method::rows : Method::dots;
}

/// Roughly how many terms a direct method adds in a cycle.
int64_t terms_per_cycle(const Block& block, Method method) {
  const int64_t lanes = 64 / itemsize(block.c_dtype());
  if (method == Method::dots) {
    if (has_pairs(block)) {
      return std::min(block.k.size, lanes);
    }
    if (has_dense_rows(block) && block.k.size <= lanes) {
      return block.k.size <= 4 ? lanes / 2 : lanes;
    }
    const bool is_contiguous = block.k.a == 1 && block.k.b == 1;
    const int64_t most = std::min(block.m.size, block.n.size) >= 4 ? lanes : lanes / 2;
    return is_contiguous ? std::clamp<int64_t>(block.k.size / 4, 1, most) : 1;
  }
  // With few rows, memory is the limit.
  const int64_t per_vector = std::min(block.n.size, lanes);
  return block.m.size >= 4 && block.k.size >= 4 ? per_vector : divide_up(per_vector, 2);
}

void run_direct(Threads& threads, const Product& product, BlockKernel kernel, int64_t speed) {
  const int64_t piece_work = speed << 12;
  const int64_t task_work = speed << 13;
  const Block& whole = product.block;
  if (product.outer_rank == 0 && whole.k.size <= piece_work &&
      product.result_size() <= piece_work && whole.k.size * product.result_size() <= piece_work) {
    kernel(whole);
    return;
  }
  int64_t work = whole.k.size;
  const auto cut = [&](const Axis& axis, int64_t multiple) {
    const int64_t length = std::min(axis.size, round_up(divide_up(piece_work, work), multiple));
    work *= length;
    return length;
  };
  // Where neighbours in the result read neighbouring memory, a piece takes a long run of them.
  const int64_t columns = cut(whole.n, whole.n.b == 1 ? 512 : 16);
  const int64_t rows = cut(whole.m, 8);
  const int64_t entries = cut(whole.batch, whole.batch.c == 1 ? 8 : 1);
  const int64_t column_pieces = divide_up(whole.n.size, columns);
  const int64_t matrix_pieces = divide_up(whole.m.size, rows) * column_pieces;
  const int64_t block_pieces = divide_up(whole.batch.size, entries) * matrix_pieces;
  const int64_t pieces = product.block_count() * block_pieces;
  // Long sums leave too small a result for its place in the caches to matter.
  const int64_t grain =
      whole.k.size >= 256 ? divide_up(task_work, work) : shared_grain(pieces, work, task_work);
  threads.parallel_for(pieces, grain, [&](int64_t begin, int64_t end) {
    for (int64_t piece = begin; piece < end; ++piece) {
      if (piece % 32 == 31) {
        threads.allow_interrupt();
      }
      Block block = product.block_at(piece / block_pieces);
      block.narrow(block.batch, piece % block_pieces / matrix_pieces * entries, entries);
      block.narrow(block.m, piece % matrix_pieces / column_pieces * rows, rows);
      block.narrow(block.n, piece % column_pieces * columns, columns);
      kernel(block);
    }
  });
}

void run(Device& device, const Product& product, Method method) {
  if (method == Method::gemm) {
    run_gemm(device, product);
    return;
  }
  const auto find_kernel = method == Method::rows ? rows_kernel : dots_kernel;
  run_direct(device.threads, product, find_kernel(device.isa, product.block),
             terms_per_cycle(product.block, method));
}

/// Adds `count` runs of `size` numbers pairwise, and overwrites them on the way.
template <class T>
void add_runs(T* runs, int64_t count, int64_t size, T* total) {
  for (; count > 1; count = divide_up(count, 2)) {
    const T* upper = runs + (divide_up(count, 2) * size);
    for (int64_t index = 0; index < count / 2 * size; ++index) {
      runs[index] += upper[index];
    }
  }
  std::copy_n(runs, size, total);
}

/// A long sum with few results is cut into runs, for the threads and for accuracy.
void run_in_runs(Device& device, Product& product, Method method, int64_t wanted) {
  Block& block = product.block;
  const Axis k = block.k;
  void* const result = block.c;
  const int64_t size = product.result_size();
  const int64_t length = round_up(divide_up(k.size, wanted), 16);
  const int64_t whole_runs = k.size / length;
  const int64_t runs = divide_up(k.size, length);
  const Scratch<std::byte> sums(device.pool, runs * size * itemsize(block.c_dtype()));
  if (block.batch.size > 1) {
    product.outer[product.outer_rank++] = block.batch;
  }
  block.c = sums.data();
  block.batch = {whole_runs, length * k.a, length * k.b, size};
  block.k.size = length;
  run(device, product, method);
  if (runs > whole_runs) {
    block.advance(block.batch, whole_runs);
    block.batch.size = 1;
    block.k.size = k.size % length;
    run(device, product, method);
  }
  visit_inexact(block.c_dtype(), [&]<class T>() {
    add_runs(reinterpret_cast<T*>(sums.data()), runs, size, static_cast<T*>(result));
  });
}

/// Copies an operand whose strides hinder the method, if it is used often enough.
void repack_for(Method method, Device& device, Product& product, std::optional<Repacked>& copy) {
  Block& block = product.block;
  if (method == Method::rows && block.n.b != 1) {
    copy.emplace(device, product, Layout::b_by_rows);
  } else if (method == Method::dots && block.k.size >= 8) {
    if (block.k.a != 1 && block.k.b == 1 && block.n.size >= reuse_for_copy) {
      copy.emplace(device, product, Layout::a_by_rows);
    } else if (block.k.a == 1 && block.k.b != 1 && block.m.size >= reuse_for_copy) {
      copy.emplace(device, product, Layout::b_by_columns);
    }
  }
}

void multiply_inexact(Device& device, Product& product) {
  Block& block = product.block;
  Method method = Method::rows;
  if (batch_is_contiguous(block) && !is_complex(block.c_dtype())) {
    std::swap(block.batch, block.n);
  } else {
    method = choose_method(block);
  }
  std::optional<Repacked> copy;
  repack_for(method, device, product, copy);
  constexpr int64_t shortest_run = 2048;
  constexpr int64_t most_sums = 1 << 18;
  if (block.k.size >= 4 * shortest_run && product.result_size() <= most_sums / 4) {
    run_in_runs(device, product, method,
                std::min(block.k.size / shortest_run, most_sums / product.result_size()));
  } else {
    run(device, product, method);
  }
}

template <class Half>
void multiply_halves(Device& device, Product& product) {
  auto* const result = static_cast<Half*>(product.block.c);
  const int64_t size = product.result_size();
  const Repacked a(device, product, Layout::a_by_rows);
  const Repacked b(device, product,
                   product.block.k.b == 1 ? Layout::b_by_columns : Layout::b_by_rows);
  const Scratch<float> sums(device.pool, size);
  product.block.c = sums.data();
  multiply_inexact(device, product);
  device.threads.parallel_for(size, 1 << 15, [&](int64_t begin, int64_t end) {
    std::transform(&sums[begin], sums.data() + end, result + begin, convert<Half, float>);
  });
}

/// Whether there is enough arithmetic to repay copies that gather the axes into large matrices.
bool is_scattered(const Product& product) {
  const Block& block = product.block;
  int64_t rows = block.m.size * (block.batch.b == 0 ? block.batch.size : 1);
  int64_t columns = block.n.size * (block.batch.a == 0 ? block.batch.size : 1);
  for (const Axis& axis : product.outer_axes()) {
    rows *= axis.b == 0 ? axis.size : 1;
    columns *= axis.a == 0 ? axis.size : 1;
  }
  constexpr int64_t large = 16;
  constexpr int64_t ample = 64;
  return std::min({rows, columns, block.k.size}) >= large &&
         (block.n.c != 1 || block.m.size < std::min(rows, ample) ||
          block.n.size < std::min(columns, ample));
}

Product accepted_einsum(const tenon_call& call) {
  const std::optional<Product> product = einsum_product(call);
  if (!product) {
    plugin::decline("the summed axes cannot be walked as one");
  }
  if (is_scattered(*product)) {
    plugin::decline("the product is quicker after a transpose");
  }
  if (product->block.a_dtype != product->block.b_dtype && suits_gemm(product->block)) {
    plugin::decline("a large product of complex by real is quicker after a cast");
  }
  return *product;
}

}  // namespace

void multiply(Device& device, Product& product) {
  const DType dtype = product.block.a_dtype;
  if (is_integer(dtype)) {
    run_direct(device.threads, product, integer_kernel(dtype), 4);
  } else if (dtype == float16) {
    multiply_halves<Float16>(device, product);
  } else if (dtype == bfloat16) {
    multiply_halves<BFloat16>(device, product);
  } else {
    multiply_inexact(device, product);
  }
}

}  // namespace tenon::cpu::linalg

namespace tenon::cpu {

void matmul(Device& device, const tenon_call& call) {
  linalg::Product product = linalg::matmul_product(call);
  linalg::multiply(device, product);
}

void einsum(Device& device, const tenon_call& call) {
  linalg::Product product = linalg::accepted_einsum(call);
  linalg::multiply(device, product);
}

void supports(Device& /*device*/, const tenon_call& call) {
  if (call.slot == TENON_SLOT_EINSUM) {
    linalg::accepted_einsum(call);
  }
}

}  // namespace tenon::cpu
