// What every call of OpenBLAS needs.
#pragma once

#include <cblas.h>
#include <semaphore.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string_view>

#include "routines.hpp"

namespace tenon::cpu {

/// OpenBLAS lends each call a buffer from a fixed table, and fails when that runs out. The table
/// has twice as many entries as the build's MAX_THREADS, and at least 50.
inline int buffer_count() {
  constexpr std::string_view key = "MAX_THREADS=";
  const std::string_view config = openblas_get_config();
  const std::size_t found = config.find(key);
  const int threads = found == std::string_view::npos ? 0 : std::atoi(&config[found + key.size()]);
  constexpr int kept_by_openblas = 2;
  return std::max(50, 2 * threads) - kept_by_openblas;
}

/// The right to one of those buffers. POSIX, since g++ 12's std::counting_semaphore loses wake-ups.
class Turn {
 public:
  Turn() {
    while (sem_wait(free_buffers()) != 0 && errno == EINTR) {
    }
  }
  ~Turn() { sem_post(free_buffers()); }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  static sem_t* free_buffers() {
    static sem_t semaphore;
    [[maybe_unused]] static const int started = sem_init(&semaphore, 0, buffer_count());
    return &semaphore;
  }
};

/// While this lives, the large products that LAPACK asks for on this thread go to `products`.
template <class T>
class Redirection {
 public:
  explicit Redirection(const LapackProducts<T>* products) { target = products; }
  ~Redirection() { target = nullptr; }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;

  static inline thread_local const LapackProducts<T>* target = nullptr;
};

/// The one of four routines that takes T.
template <class T, class... Routines>
constexpr auto pick(Routines*... routines) {
  constexpr auto index = static_cast<std::size_t>(dtype_of<T>) - TENON_FLOAT32;
  return std::get<index>(std::tuple{routines...});
}

extern const ForEachType<LapackRoutines> all_lapack;

}  // namespace tenon::cpu
