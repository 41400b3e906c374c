#include "tensor/edge.hpp"

#include <tenon/autograd.hpp>

namespace tenon {
namespace {

thread_local constinit bool is_recording = true;

struct Deletions {
  core::Vertex* waiting = nullptr;
  bool are_under_way = false;
};

thread_local constinit Deletions deletions;

}  // namespace

bool is_grad_enabled() noexcept { return is_recording; }
void set_grad_enabled(bool enabled) noexcept { is_recording = enabled; }

void core::Edge::release() noexcept {
  if (vertex_->references_.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  Deletions& list = deletions;
  vertex_->next_to_delete_ = std::exchange(list.waiting, vertex_);
  if (std::exchange(list.are_under_way, true)) {
    return;
  }
  while (list.waiting != nullptr) {
    delete std::exchange(list.waiting, list.waiting->next_to_delete_);
  }
  list.are_under_way = false;
}

}  // namespace tenon
