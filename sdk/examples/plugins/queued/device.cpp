#include "device.hpp"

#include <charconv>
#include <cstring>
#include <string>
#include <tenon/plugin/guard.hpp>
#include <utility>

#include "kernels.hpp"
#include "owned_call.hpp"

namespace queued {
namespace {

using tenon::plugin::Failure;

/// The param `fail_at` makes the kernel of that number fail, as a faulty device would.
std::int64_t read_fail_at(const tenon_open_args& args) {
  const char* text = args.param(args.host, "fail_at");
  if (text == nullptr) {
    return 0;
  }
  std::int64_t number = 0;
  const char* end = text + std::strlen(text);
  if (std::from_chars(text, end, number).ptr != end || number < 1) {
    throw Failure(TENON_BAD_PARAM,
                  std::string("expected fail_at to be a positive integer, got ") + text);
  }
  return number;
}

}  // namespace

Device::Device(const tenon_open_args& args) : args_(args), fail_at_(read_fail_at(args)) {}

SharedBuffer Device::allocate(std::uint64_t size) {
  const std::lock_guard lock(allocating_);
  const auto fits = [&] { return args_.memory_limit == 0 || size <= args_.memory_limit - *meter_; };
  if (!fits()) {
    // Jobs may hold buffers that the host has released.
    queue_.record().wait();
  }
  if (!fits()) {
    throw Failure(TENON_OUT_OF_MEMORY, "memory_limit is " + std::to_string(args_.memory_limit));
  }
  return std::make_shared<Buffer>(size, meter_);
}

void Device::upload(const SharedBuffer& target, std::uint64_t offset, const void* source,
                    std::uint64_t size) {
  // The host may reuse its memory as soon as this returns.
  const auto* first = static_cast<const std::byte*>(source);
  queue_.submit([target, offset, staged = std::vector(first, first + size)] {
    std::memcpy(target->bytes.data() + offset, staged.data(), staged.size());
    target->note_written(staged.size());
  });
}

void Device::download(void* target, const Buffer& source, std::uint64_t offset,
                      std::uint64_t size) {
  const Event copied = queue_.submit([&] {
    source.check();
    std::memcpy(target, source.bytes.data() + offset, size);
  });
  copied.get();
}

void Device::copy_from(Device& peer, const SharedBuffer& target, const SharedBuffer& source) {
  // Each queue waits for the other, and the caller for neither.
  queue_.wait_for(peer.queue_.record());
  peer.queue_.wait_for(queue_.submit([target, source] {
    std::memcpy(target->bytes.data(), source->bytes.data(), source->bytes.size());
    target->failure = source->failure;
  }));
}

void Device::launch(const tenon_call& call) {
  queue_.submit([this, owned = std::make_shared<OwnedCall>(call)] {
    try {
      execute(*owned);
    } catch (...) {
      owned->output().failure = std::current_exception();
      first_failure_ = first_failure_ ? first_failure_ : std::current_exception();
    }
  });
}

void Device::execute(const OwnedCall& call) {
  const std::string label = "kernel " + std::to_string(++kernel_count_);
  args_.log(args_.host, TENON_LOG_DEBUG, ("starting " + label).c_str());
  if (kernel_count_ == fail_at_) {
    throw Failure(TENON_FAILED, label + " failed, as fail_at asked");
  }
  for (const SharedBuffer& input : call.inputs()) {
    input->check();
  }
  const auto kernel = call.get().slot == TENON_SLOT_MAP ? map : matmul;
  kernel(call.get());
  call.output().note_written(tenon_view_numel(call.get().outputs[0]) * sizeof(double));
}

void Device::synchronize() {
  const Event drained = queue_.submit([this] {
    if (const std::exception_ptr failure = std::exchange(first_failure_, nullptr)) {
      std::rethrow_exception(failure);
    }
  });
  drained.get();
}

}  // namespace queued
