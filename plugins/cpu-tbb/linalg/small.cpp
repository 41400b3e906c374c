// Moves groups of small matrices into vector lanes and back.
#include "linalg/decompose.hpp"
#include "linalg/diagonal.hpp"
#include "linalg/lanes.hpp"

namespace tenon::cpu::linalg {
namespace {

/// One lane of the kernels' working matrix.
template <class T>
class Lane {
 public:
  Lane(Part<T>* data, int64_t lanes, int64_t columns)
      : data_(data), lanes_(lanes), columns_(columns) {}

  [[nodiscard]] T get(int64_t row, int64_t column) const {
    const Part<T>* parts = place(row, column);
    if constexpr (is_complex_v<T>) {
      return {parts[0], parts[lanes_]};
    } else {
      return parts[0];
    }
  }

  void put(int64_t row, int64_t column, T value) const {
    Part<T>* parts = place(row, column);
    parts[0] = std::real(value);
    if constexpr (is_complex_v<T>) {
      parts[lanes_] = value.imag();
    }
  }

  void put_matrix(Matrix<const T> matrix, int64_t first_column, bool lower_only) const {
    for (int64_t row = 0; row < matrix.rows; ++row) {
      const int64_t end = lower_only ? row + 1 : matrix.columns;
      for (int64_t column = 0; column < end; ++column) {
        put(row, first_column + column, matrix(row, column));
      }
    }
  }

  void get_matrix(Matrix<T> matrix, int64_t first_column, bool lower_only) const {
    for (int64_t row = 0; row < matrix.rows; ++row) {
      const int64_t end = lower_only ? row + 1 : matrix.columns;
      for (int64_t column = 0; column < end; ++column) {
        matrix(row, column) = get(row, first_column + column);
      }
    }
  }

 private:
  [[nodiscard]] Part<T>* place(int64_t row, int64_t column) const {
    return data_ + (((row * columns_) + column) * lanes_ * (is_complex_v<T> ? 2 : 1));
  }

  Part<T>* data_;
  int64_t lanes_;
  int64_t columns_;
};

template <class T>
void load_system(const System<T>& system, int64_t which, Lane<T> lane) {
  lane.put_matrix(system.a.matrix(which), 0, system.slot == TENON_SLOT_CHOLESKY);
  if (system.slot == TENON_SLOT_SOLVE) {
    lane.put_matrix(system.b.matrix(which), system.n, false);
  } else if (system.slot == TENON_SLOT_INV) {
    for (int64_t row = 0; row < system.n; ++row) {
      lane.put(row, system.n + row, 1);
    }
  }
}

template <class T>
void store_result(const System<T>& system, int64_t which, Lane<T> lane, bool odd_swaps) {
  const auto diagonal = [&](int64_t index) { return lane.get(index, index); };
  if (system.slot == TENON_SLOT_DET) {
    system.result[which] = determinant<T>(system.n, diagonal, odd_swaps);
  } else if (system.slot == TENON_SLOT_CHOLESKY) {
    lane.get_matrix(system.result_matrix(which), 0, true);
    system.info[which] = first_not_positive(system.n, diagonal);
  } else {
    lane.get_matrix(system.result_matrix(which), system.n, false);
    system.info[which] = first_zero(system.n, diagonal);
  }
}

template <class T>
void decompose_range(Device& device, const System<T>& system, const LaneKernels& kernels,
                     int64_t begin, int64_t end) {
  const bool is_cholesky = system.slot == TENON_SLOT_CHOLESKY;
  const int64_t columns = is_cholesky ? system.n : system.n + system.k;
  const int64_t size = system.n * columns * kernels.lanes * (is_complex_v<T> ? 2 : 1);
  const Scratch<Part<T>> work(device.pool, size);
  for (int64_t first = begin; first < end; first += kernels.lanes) {
    if (first % 1024 == 1024 - kernels.lanes) {
      device.threads.allow_interrupt();
    }
    const int64_t count = std::min(kernels.lanes, end - first);
    if (count < kernels.lanes || system.slot == TENON_SLOT_INV) {
      std::fill_n(work.data(), size, 0);
    }
    for (int64_t lane = 0; lane < count; ++lane) {
      load_system<T>(system, first + lane, {&work[lane], kernels.lanes, columns});
    }
    unsigned odd = 0;
    if (is_cholesky) {
      kernels.cholesky(work.data(), system.n);
      std::fill_n(system.result_matrix(first).data, count * system.n * system.n, T{});
    } else {
      odd = kernels.eliminate(work.data(), system.n, system.k);
    }
    for (int64_t lane = 0; lane < count; ++lane) {
      store_result<T>(system, first + lane, {&work[lane], kernels.lanes, columns},
                      ((odd >> lane) & 1U) != 0);
    }
  }
}

}  // namespace

void decompose_in_lanes(Device& device, const tenon_call& call) {
  const DType dtype = plugin::dtype(*call.inputs[0]);
  const LaneKernels kernels = lane_kernels(device.isa, dtype);
  visit_inexact(dtype, [&]<class T>() {
    const System<T> system(call);
    const int64_t grain = round_up(matrices_per_task(system.n, system.k), kernels.lanes);
    device.threads.parallel_for(system.a.matrix_count(), grain, [&](int64_t begin, int64_t end) {
      decompose_range(device, system, kernels, begin, end);
    });
  });
}

}  // namespace tenon::cpu::linalg
