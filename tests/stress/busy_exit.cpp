// Usage: busy_exit BACKEND return|thread|queued
// Ends, from the main thread or another, with tensors alive, work deferred and threads in kernels;
// or with no other thread, just after work has gone to a driver.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <tenon/tenon.hpp>
#include <thread>

namespace {

using namespace tenon;

std::atomic<int> under_way = 0;
Tensor outlives_main;

void keep_doing(const std::function<Tensor(int)>& work) {
  std::thread([work] {
    work(0).synchronize();
    ++under_way;
    for (int round = 1;; ++round) {
      work(round).synchronize();
    }
  }).detach();
}

Tensor ever_new_program(int round) {
  Tensor x = ones({20'000}, float32);
  for (auto bits = static_cast<unsigned>(round); bits != 0; bits /= 2) {
    x = bits % 2 == 0 ? sin(x) : x * x;
  }
  return x;
}

/// Streams are flushed after every destructor, so a slow one gives the threads time to meet
/// whatever has been destroyed.
void linger_at_exit() {
  const auto write = [](void* /*cookie*/, const char* /*bytes*/, std::size_t count) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return static_cast<ssize_t>(count);
  };
  std::fputc(0, fopencookie(nullptr, "w", {.write = write}));
}

void submit_work(const std::string& backend) {
  Tensor x = ones({100, 100}, float32);
  // The driver's compiler makes its static objects at its first use.
  matmul(sin(x), x).synchronize();
  const auto submissions = [&] {
    return default_runtime().stats().backends.at(backend).submissions;
  };
  for (const std::int64_t before = submissions(); submissions() == before;) {
    x = real(rfft(sort(matmul(lgamma(x), x)), {.n = 198}));
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  alarm(300);
  linger_at_exit();
  Config config;
  config.backend = argv[1];
  config.on_fallback = FallbackPolicy::allow;
  config.probe = false;
  set_default_runtime(Runtime(config));
  if (argv[2] == std::string_view("queued")) {
    submit_work(config.backend);
    return 0;
  }

  const Tensor x = eye(96, {}, 0, float32) + 1;
  keep_doing(ever_new_program);
  keep_doing([x](int) { return matmul(x, x); });
  keep_doing([x](int) { return eigh(x).eigenvectors; });
  keep_doing([x](int round) { return fft(x, {.n = 96 + round}); });
  keep_doing([config](int) {
    const Use scope = use(Runtime(config));
    return ones({4}) + 1;
  });
  while (under_way != 5) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  outlives_main = matmul(x, x);
  std::cout << "busy on " << outlives_main.backend_type() << '\n';
  outlives_main = ones({100'000}, float32) * 2 + outlives_main[{0, 0}];
  if (argv[2] == std::string_view("thread")) {
    std::thread([] { std::exit(0); }).join();  // NOLINT(concurrency-mt-unsafe)
  }
}
