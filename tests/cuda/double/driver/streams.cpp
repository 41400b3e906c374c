// Streams and events. Work is as late as the rules allow, so a missing wait gives a wrong value.
#include <utility>
#include <vector>

#include "driver/state.hpp"

using namespace cuda_double;

// NOLINTBEGIN(readability-identifier-naming): cuda.h's names
struct CUstream_st : Resource {
  std::shared_ptr<Queue> queue = make_queue(context);
};

struct CUevent_st : Resource {
  std::vector<Mark> marks;
};
// NOLINTEND(readability-identifier-naming)

namespace {

CUcontext running_in = nullptr;

std::vector<std::weak_ptr<Queue>>& all_queues() {
  static auto& queues = *new std::vector<std::weak_ptr<Queue>>;
  std::erase_if(queues, [](const auto& queue) { return queue.expired(); });
  return queues;
}

void reach_all(const std::vector<Mark>& marks) {
  for (const Mark& mark : marks) {
    mark.reach();
  }
}

}  // namespace

std::shared_ptr<Queue> cuda_double::make_queue(CUcontext context) {
  auto queue = std::make_shared<Queue>(Queue{context});
  all_queues().push_back(queue);
  return queue;
}

const std::shared_ptr<Queue>& cuda_double::queue_of(CUstream stream) {
  if (stream == nullptr || stream == CU_STREAM_LEGACY) {
    return current_context()->default_queue;
  }
  require(stream != CU_STREAM_PER_THREAD, "the stream is one that the double has");
  return stream->queue;
}

CUcontext cuda_double::working_context() {
  return running_in != nullptr ? running_in : current_context();
}

void cuda_double::enqueue(CUstream stream, std::function<void()> work) {
  require(queue_of(stream)->context == current_context(), "the stream's context is current");
  queue_of(stream)->waiting.push_back(std::move(work));
}

void Mark::reach() const {
  CUcontext outer = std::exchange(running_in, queue->context);
  while (queue->finished < position) {
    const std::function<void()> work = std::move(queue->waiting.front());
    queue->waiting.pop_front();
    ++queue->finished;
    if (lost() == CUDA_SUCCESS) {
      lost() = static_cast<CUresult>(injected("work"));
    }
    if (lost() == CUDA_SUCCESS) {
      work();
    }
  }
  running_in = outer;
}

long cuda_double_pending() {
  return call(__func__, [] {
    std::size_t count = 0;
    for (const auto& queue : all_queues()) {
      count += queue.lock()->waiting.size();
    }
    return static_cast<int>(count);
  });
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return driver_call(__func__, [&] {
    require(flags == CU_STREAM_NON_BLOCKING, "a stream does not block, as none of the double does");
    *stream = new CUstream_st;
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return static_cast<CUresult>(call(__func__, [&] {
    Mark(stream->queue).reach();
    delete stream;
    return CUDA_SUCCESS;
  }));
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return driver_call(__func__, [&] { *context = queue_of(stream)->context; });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return driver_call(__func__, [&] { Mark(queue_of(stream)).reach(); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return driver_call(__func__, [&] {
    require(flags == CU_EVENT_WAIT_DEFAULT, "nothing is captured");
    queue_of(stream)->waiting.emplace_back([marks = event->marks] { reach_all(marks); });
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return driver_call(__func__, [&] {
    require(flags == CU_EVENT_DISABLE_TIMING, "no timing is asked of a test double");
    *event = new CUevent_st;
  });
}

CUresult cuEventDestroy(CUevent event) {
  return static_cast<CUresult>(call(__func__, [&] {
    // Unlike other resources, an event may be destroyed from any context.
    CUcontext left = nullptr;
    cuCtxPushCurrent(event->context);
    delete event;
    return cuCtxPopCurrent(&left);
  }));
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return driver_call(__func__, [&] {
    if (queue_of(stream)->context != event->context) {
      return CUDA_ERROR_INVALID_HANDLE;
    }
    event->marks = {Mark(queue_of(stream))};
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  return driver_call(__func__, [&] {
    require(event->context == context, "the event is of that context");
    event->marks.clear();
    for (const auto& queue : all_queues()) {
      if (queue.lock()->context == context) {
        event->marks.emplace_back(queue.lock());
      }
    }
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return driver_call(__func__, [&] { reach_all(event->marks); });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
