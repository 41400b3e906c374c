#include "driver/block.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <span>

#include "machine.hpp"

namespace cuda_double {
namespace {

// The plain switch, which makes no system call and allocates nothing.
namespace fibre = boost::context::detail;

constexpr unsigned warp_size = 32;
constexpr unsigned most_threads = 1024;
/// Not a power of two, or the tops of all stacks would compete for one place in the cache.
constexpr std::size_t stack_bytes = (64 << 10) + 704;

enum class State { at_barrier, at_shuffle, finished };

struct Thread {
  fibre::fcontext_t resume_point;
  State state;
  unsigned offered;
  unsigned apart;
  unsigned received;
};

// One block runs at a time.
Module* running;
const void* running_parameter;
fibre::fcontext_t scheduler;  ///< Null while threads run without fibres.
std::array<Thread, most_threads> all_threads;

Thread& own_thread() { return all_threads[running->thread.x]; }

void pause(State state) {
  require(scheduler != nullptr, "every thread of a block reaches a barrier or a shuffle, or none");
  own_thread().state = state;
  scheduler = fibre::jump_fcontext(scheduler, nullptr).fctx;
}

unsigned shuffle_xor(unsigned mask, unsigned value, unsigned apart) {
  require(mask == ~0U && apart < warp_size, "a shuffle is within a whole warp");
  own_thread().offered = value;
  own_thread().apart = apart;
  pause(State::at_shuffle);
  return own_thread().received;
}

void resume(unsigned thread) {
  running->thread.x = thread;
  all_threads[thread].resume_point =
      fibre::jump_fcontext(all_threads[thread].resume_point, nullptr).fctx;
}

void start(unsigned thread) {
  static auto* const stacks =
      static_cast<char*>(mmap(nullptr, most_threads * stack_bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  const auto body = [](fibre::transfer_t from) {
    scheduler = from.fctx;
    running->run_thread(running_parameter);
    pause(State::finished);
  };
  all_threads[thread].resume_point =
      fibre::make_fcontext(stacks + ((thread + 1) * stack_bytes), stack_bytes, body);
  resume(thread);
}

State common_state(std::span<const Thread> threads) {
  const State first = threads.front().state;
  require(std::ranges::all_of(threads, [&](const Thread& other) { return other.state == first; }),
          "threads wait together, at barriers and at shuffles");
  return first;
}

/// Runs a warp's shuffles, until it is at a barrier or has finished. `order` reverses the lanes.
void settle(unsigned first, unsigned order) {
  const std::span warp(&all_threads[first], warp_size);
  while (common_state(warp) == State::at_shuffle) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      warp[lane].received = warp[lane ^ warp[lane].apart].offered;
    }
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      resume(first + (lane ^ order));
    }
  }
}

}  // namespace

void run_block(Module& module, const void* parameter, unsigned threads, bool is_backwards) {
  require(threads % warp_size == 0, "a block is whole warps, as the double needs");
  running = &module;
  running_parameter = parameter;
  module.barrier = [] { pause(State::at_barrier); };
  module.shuffle_xor = shuffle_xor;
  module.require = require;
  std::fill(module.shared_begin, module.shared_end, '\xFF');

  const auto nth = [&](unsigned n) { return is_backwards ? threads - 1 - n : n; };
  start(nth(0));
  if (all_threads[nth(0)].state == State::finished) {
    scheduler = nullptr;
    for (unsigned n = 1; n < threads; ++n) {
      module.thread.x = nth(n);
      module.run_thread(parameter);
    }
    return;
  }
  const auto advance = [&](void (*step)(unsigned), unsigned from) {
    for (unsigned n = from; n < threads; ++n) {
      step(nth(n));
      if (n % warp_size == warp_size - 1) {
        settle(nth(n) / warp_size * warp_size, is_backwards ? warp_size - 1 : 0);
      }
    }
  };
  advance(start, 1);
  while (common_state({all_threads.data(), threads}) == State::at_barrier) {
    advance(resume, 0);
  }
}

}  // namespace cuda_double
