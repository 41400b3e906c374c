#include "queue.hpp"

namespace queued {
namespace {

/// Waiting jobs keep their buffers, so a caller may not run ahead without bound.
constexpr std::size_t most_jobs = 64;

}  // namespace

Queue::Queue() : worker_([this] { run_jobs(); }) {}

Queue::~Queue() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  worker_.join();
}

Event Queue::submit(std::function<void()> work) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return jobs_.size() < most_jobs; });
  jobs_.push_back({std::move(work), {}});
  changed_.notify_all();
  return jobs_.back().done.get_future();
}

void Queue::run_jobs() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) {
      return;
    }
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    changed_.notify_all();
    lock.unlock();
    try {
      job.work();
      job.done.set_value();
    } catch (...) {
      job.done.set_exception(std::current_exception());
    }
  }
}

}  // namespace queued
