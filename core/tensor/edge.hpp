// A tensor's link to the graph of recorded ops. core/autograd has the nodes themselves.
#pragma once

#include <atomic>
#include <string_view>
#include <tenon/tensor.hpp>
#include <utility>

namespace tenon::core {

/// What edges lead to, and own.
class Vertex {
 public:
  Vertex() = default;
  virtual ~Vertex() = default;
  Vertex(const Vertex&) = delete;
  Vertex& operator=(const Vertex&) = delete;

 private:
  friend class Edge;
  std::atomic<int> references_{0};
  Vertex* next_to_delete_ = nullptr;
};

/// Where a gradient goes: to one output of a node.
class Edge {
 public:
  Edge() = default;
  explicit Edge(Vertex* vertex, int output = 0) : vertex_(vertex), output_(output) {
    if (vertex_ != nullptr) {
      vertex_->references_.fetch_add(1, std::memory_order_relaxed);
    }
  }
  Edge(const Edge& other) : Edge(other.vertex_, other.output_) {}
  Edge(Edge&& other) noexcept
      : vertex_(std::exchange(other.vertex_, nullptr)), output_(other.output_) {}
  Edge& operator=(Edge other) noexcept {
    std::swap(vertex_, other.vertex_);
    output_ = other.output_;
    return *this;
  }
  ~Edge() {
    if (vertex_ != nullptr) {
      release();
    }
  }

  explicit operator bool() const { return vertex_ != nullptr; }
  [[nodiscard]] Vertex* vertex() const { return vertex_; }
  [[nodiscard]] int output() const { return output_; }

 private:
  /// Takes constant stack, however deep the graph is.
  void release() noexcept;

  Vertex* vertex_ = nullptr;
  int output_ = 0;
};

/// Makes it an error, in `op`'s name, for a gradient to reach this new tensor.
void deny_gradient(const Tensor& result, std::string_view op);

}  // namespace tenon::core
