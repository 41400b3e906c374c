// One backward pass, from the newest node to the oldest.
#pragma once

#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "autograd/node.hpp"

namespace tenon::core {

class Pass {
 public:
  /// `op` is the name in error messages.
  Pass(std::string_view op, bool retains_graph) : op_(op), retains_graph_(retains_graph) {}

  /// `gradient` may hold nothing if the output is one real number.
  void start_at(const Tensor& output, const Tensor& gradient);
  /// Once it has its starts: works out the gradients at these edges alone, and no leaf's `grad`.
  void aim_at(std::vector<Edge> targets);
  /// The gradient at each target; it holds nothing if there is none.
  std::vector<Tensor> run();

  // The rest is for the node whose turn it is.

  /// Can be taken once. With several outputs, it holds nothing for one that was not used.
  [[nodiscard]] Tensor take_gradient(std::size_t output = 0);
  [[nodiscard]] Tensor saved(std::size_t position) const { return node_->restored(position); }

  [[nodiscard]] bool wants(std::size_t input) const;
  /// Of an input that is wanted.
  [[nodiscard]] const Form& form(std::size_t input) const;

  /// Adds to a wanted input's gradient. Sums over the axes that were broadcast, and converts.
  void give(std::size_t input, Tensor gradient);
  void give_zeros(std::size_t input);
  /// That input's gradient so far, contiguous, for the node to add to in place.
  [[nodiscard]] const Tensor& total(std::size_t input);

 private:
  struct Waiting {
    Edge owner;
    SmallVector<Tensor, 1> gradients;
    Destination destination;
  };

  [[nodiscard]] Request request_to(const Destination& destination) const;
  [[nodiscard]] std::vector<const Node*> reachable(std::uint64_t oldest) const;
  Tensor& slot(const Edge& edge);
  void add(const Edge& edge, Tensor gradient);
  void collect(const Waiting& waiting, std::vector<Tensor>& results) const;
  void visit(Waiting& waiting);

  std::string_view op_;
  bool retains_graph_;
  Host* host_ = nullptr;
  std::map<std::uint64_t, Waiting, std::greater<>> waiting_;  ///< By order.

  std::vector<Edge> targets_;
  /// The targets and the nodes that lead to one. Without targets, all are wanted.
  std::optional<std::unordered_set<const Vertex*>> wanted_;

  Node* node_ = nullptr;
  Waiting* current_ = nullptr;
};

/// The gradient itself if it is contiguous and nothing else can see it, and otherwise a copy.
Tensor owned(Tensor gradient);

/// Accumulates in 32 bits or more.
Tensor wide_sum(const Tensor& gradient, const Shape& axes, bool keepdims);

}  // namespace tenon::core
