#include "tensor/spares.hpp"

namespace tenon::core {
namespace {

/// Other thread-local and static tensors may be freed after the spares are.
thread_local constinit bool spares_are_gone = false;

}  // namespace

thread_local constinit Spares* Spares::current = nullptr;
constinit std::atomic<const Host*> Spares::lasting{nullptr};

Spares* Spares::start() noexcept {
  if (!spares_are_gone) {
    thread_local Spares own;
    current = &own;
  }
  return current;
}

Spares::~Spares() {
  current = nullptr;
  spares_are_gone = true;
  for (Stack<void*>& stack : blocks_) {
    while (stack.count != 0) {
      ::operator delete(stack.pop());
    }
  }
}

void Spares::set_lasting_host(const Host* host) noexcept {
  lasting.store(host, std::memory_order_release);
  if (current != nullptr) {
    current->drop_references();
  }
}

void Spares::drop_references() noexcept {
  // Set aside first: a host that dies may free tensors, which come back here.
  const Stack<std::shared_ptr<Host>> dropped = std::exchange(references_, {});
  host_ = lasting_host();
}

}  // namespace tenon::core
