// LAPACK's drivers for qr, eigh, eig and svd.
#include <cmath>
#include <cstring>
#include <limits>

#include "calling.hpp"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): Fortran's names
extern "C" {
using Int = const int*;
using Flag = const char*;
using Length = std::size_t;  // Of each Flag, after the other arguments.
using Geqrf = void(Int m, Int n, void* a, Int lda, void* tau, void* work, Int lwork, int* info);
using Ungqr = void(Int m, Int n, Int k, void* a, Int lda, const void* tau, void* work, Int lwork,
                   int* info);
using Syevd = void(Flag job, Flag triangle, Int n, void* a, Int lda, void* w, void* work, Int lwork,
                   int* iwork, Int liwork, int* info, Length, Length);
using Heevd = void(Flag job, Flag triangle, Int n, void* a, Int lda, void* w, void* work, Int lwork,
                   void* rwork, Int lrwork, int* iwork, Int liwork, int* info, Length, Length);
using RealGeev = void(Flag left, Flag right, Int n, void* a, Int lda, void* wr, void* wi, void* vl,
                      Int ldvl, void* vr, Int ldvr, void* work, Int lwork, int* info, Length,
                      Length);
using Geev = void(Flag left, Flag right, Int n, void* a, Int lda, void* w, void* vl, Int ldvl,
                  void* vr, Int ldvr, void* work, Int lwork, void* rwork, int* info, Length,
                  Length);
using RealGesdd = void(Flag job, Int m, Int n, void* a, Int lda, void* s, void* u, Int ldu,
                       void* vh, Int ldvh, void* work, Int lwork, int* iwork, int* info, Length);
using Gesdd = void(Flag job, Int m, Int n, void* a, Int lda, void* s, void* u, Int ldu, void* vh,
                   Int ldvh, void* work, Int lwork, void* rwork, int* iwork, int* info, Length);
Geqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
Ungqr sorgqr_, dorgqr_, cungqr_, zungqr_;
Syevd ssyevd_, dsyevd_;
Heevd cheevd_, zheevd_;
RealGeev sgeev_, dgeev_;
Geev cgeev_, zgeev_;
RealGesdd sgesdd_, dgesdd_;
Gesdd cgesdd_, zgesdd_;

/// Fortran's `a // b`, cut or padded to `length`. These routines need nothing else of libgfortran.
void _gfortran_concat_string(Length length, char* joined, Length a_length, const char* a,
                             Length b_length, const char* b) {
  const Length from_a = std::min(length, a_length);
  const Length from_b = std::min(length - from_a, b_length);
  std::memcpy(joined, a, from_a);
  std::memcpy(joined + from_a, b, from_b);
  std::memset(joined + from_a + from_b, ' ', length - from_a - from_b);
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

namespace tenon::cpu {
namespace {

using plugin::Matrix;

template <class T>
using Part = decltype(std::real(T{}));

/// A matrix's sizes as LAPACK takes them.
struct Sizes {
  template <class T>
  explicit Sizes(const Matrix<T>& matrix)
      : rows(static_cast<int>(matrix.rows)),
        columns(static_cast<int>(matrix.columns)),
        stride(static_cast<int>(matrix.column_stride)) {}

  int rows;
  int columns;
  int stride;
};

/// LAPACK reports a count as a float, which may have been rounded down.
template <class Float>
int count_from(Float reported) {
  return static_cast<int>(std::ceil(reported * (1.0 + std::numeric_limits<Float>::epsilon())));
}

/// Calls `routine(work, info)`: for real, or as LAPACK's query if `work` has no memory.
template <class T, class Routine>
int run_or_measure(LapackWork<T>& work, const Routine& routine) {
  int info = 0;
  if (work.values != nullptr) {
    const Turn turn;
    const Redirection<T> redirection(work.products);
    routine(work, &info);
    return info;
  }
  T values = 0;
  Part<T> parts = 0;
  int integers = 0;
  routine(LapackWork<T>{&values, &parts, &integers, -1, -1, -1}, &info);
  work.value_count = std::max(work.value_count, count_from(std::real(values)));
  work.part_count = std::max(work.part_count, count_from(parts));
  work.integer_count = std::max(work.integer_count, integers);
  return info;
}

template <class T>
int geqrf(Matrix<T> a, T* tau, LapackWork<T>& memory) {
  const Sizes size(a);
  return run_or_measure(memory, [&](const LapackWork<T>& work, int* info) {
    pick<T>(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_)(&size.rows, &size.columns, a.data, &size.stride,
                                                tau, work.values, &work.value_count, info);
  });
}

template <class T>
int ungqr(Matrix<T> a, int count, const T* tau, LapackWork<T>& memory) {
  const Sizes size(a);
  return run_or_measure(memory, [&](const LapackWork<T>& work, int* info) {
    pick<T>(sorgqr_, dorgqr_, cungqr_, zungqr_)(&size.rows, &size.columns, &count, a.data,
                                                &size.stride, tau, work.values, &work.value_count,
                                                info);
  });
}

template <class T>
int heevd(Matrix<T> a, bool vectors, Part<T>* w, LapackWork<T>& memory) {
  const Sizes size(a);
  const Flag job = vectors ? "V" : "N";
  return run_or_measure(memory, [&](const LapackWork<T>& work, int* info) {
    const auto routine = pick<T>(ssyevd_, dsyevd_, cheevd_, zheevd_);
    if constexpr (is_complex_v<T>) {
      routine(job, "L", &size.rows, a.data, &size.stride, w, work.values, &work.value_count,
              work.parts, &work.part_count, work.integers, &work.integer_count, info, 1, 1);
      // The query leaves out the room to apply the reflectors in blocks, which is far quicker.
      if (work.value_count < 0 && vectors) {
        constexpr Part<T> widest_block = 64;
        *work.values += widest_block * (static_cast<Part<T>>(size.rows) + widest_block + 1);
      }
    } else {
      routine(job, "L", &size.rows, a.data, &size.stride, w, work.values, &work.value_count,
              work.integers, &work.integer_count, info, 1, 1);
    }
  });
}

template <class T>
int geev(Matrix<T> a, T* w, Matrix<T> v, LapackWork<T>& memory) {
  const Sizes size(a);
  const int stride = Sizes(v).stride;
  const Flag job = v.columns != 0 ? "V" : "N";
  memory.part_count = std::max(memory.part_count, 2 * size.rows);  // No query reports it.
  return run_or_measure(memory, [&](const LapackWork<T>& work, int* info) {
    const auto routine = pick<T>(sgeev_, dgeev_, cgeev_, zgeev_);
    if constexpr (is_complex_v<T>) {
      routine("N", job, &size.rows, a.data, &size.stride, w, v.data, &stride, v.data, &stride,
              work.values, &work.value_count, work.parts, info, 1, 1);
    } else {
      routine("N", job, &size.rows, a.data, &size.stride, w, w + size.rows, v.data, &stride, v.data,
              &stride, work.values, &work.value_count, info, 1, 1);
    }
  });
}

template <class T>
int gesdd(Matrix<T> a, Part<T>* s, Matrix<T> u, Matrix<T> vh, LapackWork<T>& memory) {
  const Sizes size(a);
  const Sizes left(u);
  const Sizes right(vh);
  const Flag extent = left.columns == size.rows && right.rows == size.columns ? "A" : "S";
  const Flag job = left.columns != 0 ? extent : "N";
  // No query reports these two.
  const int least = std::min(size.rows, size.columns);
  const int parts = (7 * least) + (left.columns != 0 ? 6 * least * least : 0);
  memory.part_count = std::max(memory.part_count, is_complex_v<T> ? parts : 0);
  memory.integer_count = std::max(memory.integer_count, 8 * least);
  return run_or_measure(memory, [&](const LapackWork<T>& work, int* info) {
    const auto routine = pick<T>(sgesdd_, dgesdd_, cgesdd_, zgesdd_);
    if constexpr (is_complex_v<T>) {
      routine(job, &size.rows, &size.columns, a.data, &size.stride, s, u.data, &left.stride,
              vh.data, &right.stride, work.values, &work.value_count, work.parts, work.integers,
              info, 1);
    } else {
      routine(job, &size.rows, &size.columns, a.data, &size.stride, s, u.data, &left.stride,
              vh.data, &right.stride, work.values, &work.value_count, work.integers, info, 1);
    }
  });
}

template <class T>
constexpr LapackRoutines<T> lapack_for{geqrf<T>, ungqr<T>, heevd<T>, geev<T>, gesdd<T>};

}  // namespace

constinit const ForEachType<LapackRoutines> all_lapack{lapack_for<float>, lapack_for<double>,
                                                       lapack_for<std::complex<float>>,
                                                       lapack_for<std::complex<double>>};

}  // namespace tenon::cpu
