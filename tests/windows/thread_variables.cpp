// Prints, for each of three threads, what its thread_local held when it was destroyed.
#include <cstdio>
#include <mutex>
#include <string>
#include <thread>

namespace {

struct Witness {
  Witness() = default;
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness() {
    // If this object has been freed, one of these takes its place.
    for (std::size_t size = 16; size < 128; ++size) {
      static std::string kept[128];
      kept[size] = std::string(size, '?');
    }
    std::printf("%d %d\n", value, zero);
  }
  int value = 40;
  int zero = 0;
};

thread_local Witness witness;
thread_local int step = 1;

}  // namespace

int main() {
  std::once_flag once;  // It uses variables of the C++ library's own.
  for (int thread = 0; thread < 3; ++thread) {
    std::thread([&] {
      std::call_once(once, [] { std::puts("once"); });
      witness.value += thread + step++;
    }).join();
  }
}
