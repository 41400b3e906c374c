// What a driver would call a stream: jobs that run in order, on a thread of their own.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace queued {

/// Ready once its job has run. `get` throws what the job threw.
using Event = std::shared_future<void>;

class Queue {
 public:
  Queue();
  /// Runs the jobs that are left.
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  /// Returns at once, unless the queue is full. A job is destroyed before the next one starts.
  Event submit(std::function<void()> work);

  /// Marks the present end of the queue.
  Event record() {
    return submit([] {});
  }

  /// Holds later jobs back until `event`, which may be another queue's.
  void wait_for(const Event& event) {
    submit([event] { event.wait(); });
  }

 private:
  struct Job {
    std::function<void()> work;
    std::promise<void> done;
  };

  void run_jobs();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool closing_ = false;
  std::thread worker_;
};

}  // namespace queued
