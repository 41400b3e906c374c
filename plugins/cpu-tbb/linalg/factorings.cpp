// qr, eigh, eig and svd: one LAPACK call on a copy of each matrix, and the batch over the threads.
#include "linalg/factorings.hpp"

#include <tenon/plugin/guard.hpp>

#include "linalg/decompose.hpp"
#include "linalg/lapack.hpp"

namespace tenon::cpu {
namespace {

using namespace linalg;

/// The matrices [begin, end) of a call.
template <class T>
struct Task {
  Device& device;
  const tenon_call& call;
  const LapackRoutines<T>& lapack;
  int64_t begin;
  int64_t end;
  int64_t m;  ///< The input's rows.
  int64_t n;  ///< Its columns.

  [[nodiscard]] Matrix<const T> input(int64_t which) const {
    return plugin::View<const T>(call.inputs[0]).matrix(which);
  }
  [[nodiscard]] bool has_output(int place) const { return place < call.output_count; }
  /// An empty matrix if the call has no such output.
  template <class Element = T>
  [[nodiscard]] Matrix<Element> output(int place, int64_t which) const {
    return has_output(place) ? plugin::View<Element>(call.outputs[place]).matrix(which)
                             : Matrix<Element>{};
  }
  /// The eigenvalues or singular values.
  template <class Element>
  [[nodiscard]] Element* values(int64_t which) const {
    return plugin::View<Element>(call.outputs[0]).data() + (which * std::min(m, n));
  }
  /// Writes `info`, and returns `succeeded`.
  [[nodiscard]] bool report(int64_t which, bool succeeded) const {
    plugin::View<std::int32_t>(call.outputs[1]).data()[which] = succeeded ? 0 : 1;
    return succeeded;
  }
};

template <class T>
void store_triangle(Matrix<const T> source, Matrix<T> r) {
  const int64_t rows = std::min(r.rows, r.columns);
  copy_matrix(window(source, 0, 0, rows, r.columns), r);
  for (int64_t row = 1; row < r.rows; ++row) {
    std::fill_n(&r(row, 0), std::min(row, r.columns), T{});
  }
}

template <class T>
void run_qr(const Task<T>& task) {
  const int reflectors = static_cast<int>(std::min(task.m, task.n));
  const int64_t width = task.output(1, 0).columns;
  const Columns<T> a(task.device.pool, task.m, std::max(task.n, width));
  const Scratch<T> tau(task.device.pool, reflectors);
  const auto factor = [&](LapackWork<T>& work) {
    task.lapack.geqrf(a.first(task.n), tau.data(), work);
  };
  const auto expand = [&](LapackWork<T>& work) {
    if (width != 0) {
      task.lapack.ungqr(a.first(width), reflectors, tau.data(), work);
    }
  };
  Workspace<T> workspace(task.device, task.n, [&](LapackWork<T>& work) {
    factor(work);
    expand(work);
  });
  for (int64_t which = task.begin; which < task.end; ++which) {
    task.device.threads.allow_interrupt_at(which);
    a.load(task.input(which));
    factor(*workspace);
    store_triangle(read_only(a.all()), task.output(0, which));
    expand(*workspace);
    a.store(task.output(1, which));
  }
}

template <class T>
void run_eigh(const Task<T>& task) {
  const Columns<T> a(task.device.pool, task.n, task.n);
  const Scratch<Part<T>> w(task.device.pool, task.n);
  const auto solve = [&](LapackWork<T>& work) {
    return task.lapack.heevd(a.all(), task.has_output(2), w.data(), work) == 0;
  };
  Workspace<T> workspace(task.device, task.n, solve);
  for (int64_t which = task.begin; which < task.end; ++which) {
    task.device.threads.allow_interrupt_at(which);
    a.load(task.input(which));
    for (int64_t i = 0; i < task.n; ++i) {
      a.all()(i, i) = std::real(a.all()(i, i));
    }
    if (task.report(which, a.is_finite(true) && solve(*workspace))) {
      std::copy_n(w.data(), task.n, task.template values<Part<T>>(which));
      a.store(task.output(2, which));
    }
  }
}

/// From the real numbers in which `geev` packs the results for a real matrix.
template <class T>
void store_pairs(const T* w, Matrix<T> v, int64_t n, std::complex<T>* values,
                 Matrix<std::complex<T>> vectors) {
  const T* imaginary = w + n;
  for (int64_t j = 0; j < n; ++j) {
    values[j] = {w[j], imaginary[j]};
  }
  for (int64_t i = 0; i < vectors.rows; ++i) {
    for (int64_t j = 0; j < n; ++j) {
      if (imaginary[j] == 0 || j + 1 == n) {
        vectors(i, j) = v(i, j);
      } else {
        vectors(i, j) = {v(i, j), v(i, j + 1)};
        vectors(i, j + 1) = std::conj(vectors(i, j));
        ++j;
      }
    }
  }
}

template <class T>
void run_eig(const Task<T>& task) {
  using Complex = std::complex<Part<T>>;
  const Columns<T> a(task.device.pool, task.n, task.n);
  const Columns<T> v(task.device.pool, task.n, task.has_output(2) ? task.n : 0);
  const Scratch<T> w(task.device.pool, 2 * task.n);
  const auto solve = [&](LapackWork<T>& work) {
    return task.lapack.geev(a.all(), w.data(), v.all(), work) == 0;
  };
  Workspace<T> workspace(task.device, task.n, solve);
  for (int64_t which = task.begin; which < task.end; ++which) {
    task.device.threads.allow_interrupt_at(which);
    a.load(task.input(which));
    if (!task.report(which, a.is_finite() && solve(*workspace))) {
      continue;
    }
    Complex* values = task.template values<Complex>(which);
    if constexpr (is_complex_v<T>) {
      std::copy_n(w.data(), task.n, values);
      v.store(task.output(2, which));
    } else {
      store_pairs(w.data(), v.all(), task.n, values, task.template output<Complex>(2, which));
    }
  }
}

template <class T>
void run_svd(const Task<T>& task) {
  const int64_t least = std::min(task.m, task.n);
  const Columns<T> a(task.device.pool, task.m, task.n);
  const Columns<T> u(task.device.pool, task.m, task.output(2, 0).columns);
  const Columns<T> vh(task.device.pool, task.output(3, 0).rows, task.output(3, 0).columns);
  const Scratch<Part<T>> s(task.device.pool, least);
  const auto solve = [&](LapackWork<T>& work) {
    return task.lapack.gesdd(a.all(), s.data(), u.all(), vh.all(), work) == 0;
  };
  Workspace<T> workspace(task.device, std::max(task.m, task.n), solve);
  for (int64_t which = task.begin; which < task.end; ++which) {
    task.device.threads.allow_interrupt_at(which);
    a.load(task.input(which));
    if (task.report(which, a.is_finite() && solve(*workspace))) {
      std::copy_n(s.data(), least, task.template values<Part<T>>(which));
      u.store(task.output(2, which));
      vh.store(task.output(3, which));
    }
  }
}

/// Calls `run` with each Task.
template <class Run>
void in_tasks(Device& device, const tenon_call& call, const Run& run) {
  const tenon_view& input = *call.inputs[0];
  const int64_t m = input.shape[input.rank - 2];
  const int64_t n = input.shape[input.rank - 1];
  // Its workspace has up to 8 k^2 elements, where k is the shorter side, or 64 times the longer.
  if (std::min(m, n) > 16'000 || std::max(m, n) > 30'000'000) {
    plugin::decline("a matrix is too large for LAPACK's 32-bit sizes");
  }
  // Iterating costs about ten times what elimination does.
  const int64_t grain = divide_up(matrices_per_task(std::min(m, n), std::max(m, n)), 8);
  visit_inexact(plugin::dtype(input), [&]<class T>() {
    const LapackRoutines<T>& lapack = *blas<T>().lapack;
    device.threads.parallel_for(
        plugin::View<const T>(&input).matrix_count(), grain,
        [&](int64_t begin, int64_t end) { run(Task<T>{device, call, lapack, begin, end, m, n}); });
  });
}

}  // namespace

void qr(Device& device, const tenon_call& call) {
  in_tasks(device, call, [](const auto& task) { run_qr(task); });
}

void eigh(Device& device, const tenon_call& call) {
  in_tasks(device, call, [](const auto& task) { run_eigh(task); });
}

void eig(Device& device, const tenon_call& call) {
  in_tasks(device, call, [](const auto& task) { run_eig(task); });
}

void svd(Device& device, const tenon_call& call) {
  in_tasks(device, call, [](const auto& task) { run_svd(task); });
}

}  // namespace tenon::cpu
