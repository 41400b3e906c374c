// The graph: a node for each recorded op, with edges to where its inputs came from.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "routing/request.hpp"
#include "support/small_vector.hpp"

namespace tenon::core {

class Pass;

/// What a gradient has to be made to fit.
struct Form {
  Shape shape;
  DType dtype;
};

/// The backend that the user had named for a call, if the configuration would not name it again.
struct Destination {
  Device* named = nullptr;
  Rule rule = Rule::automatic;
};

/// A value that a backward pass needs. It is outside the graph, so it closes no cycle.
class Saved {
 public:
  /// What it is to its node, which only a second derivative has to know.
  enum class Role : std::uint8_t { input, output, constant, intermediate };

  Saved() = default;
  /// Copies memory that outsiders can write to, and any other if `is_about_to_change`.
  Saved(const TensorData& tensor, Role as, std::size_t which, bool is_about_to_change);
  Saved(Saved&&) noexcept = default;
  Saved& operator=(Saved&& other) noexcept;
  ~Saved();

  [[nodiscard]] const Tensor& value() const { return value_; }
  [[nodiscard]] bool has_changed() const;

  Role role = Role::constant;
  int position = 0;  ///< Among the inputs or the outputs.

 private:
  Tensor value_;
  std::uint64_t changes_ = 0;
};

class Node : public Vertex {
 public:
  /// `op` lives as long as the node.
  Node(const Request& request, std::string_view op);

  /// Gives the inputs their gradients.
  virtual void backward(Pass& pass) = 0;
  /// Frees what only `backward` needs.
  virtual void release() { saved.clear(); }

  void add_input(const Tensor& input);
  /// Once it has its inputs: puts it after every node so far.
  Edge add_output(const Shape& shape, DType dtype);

  void save_input(std::size_t position, const Tensor& input);
  void save_output(std::size_t position, const Tensor& output);
  /// For indices, or to leave a place empty.
  void save_constant(const Tensor& tensor);
  /// Back in the graph, if this thread is recording. Throws if it has been written to.
  [[nodiscard]] Tensor restored(std::size_t position);

  std::string_view name;
  Destination destination;
  std::uint64_t order = 0;      ///< Unique, and above that of any node that it leads to.
  SmallVector<Edge, 2> inputs;  ///< Empty for one that needs no gradient.
  SmallVector<Form, 1> outputs;
  SmallVector<Saved, 2> saved;

  bool is_leaf = false;
  bool hides_inputs = false;             ///< It may depend on any earlier node.
  bool is_single_use = false;            ///< Its derivative takes values, which a pass frees.
  std::atomic<bool> is_spent{false};     ///< A pass has done so.
  std::atomic<bool> is_bypassed{false};  ///< Some of its gradient goes straight to its base.
};

inline Node& node_of(const Edge& edge) { return static_cast<Node&>(*edge.vertex()); }

/// Owns a node while it is being put together.
template <class Type>
class Draft {
 public:
  template <class... Arguments>
    requires std::is_constructible_v<Type, Arguments...>
  explicit Draft(Arguments&&... arguments)
      : owner_(new Type(std::forward<Arguments>(arguments)...)) {}

  Type* operator->() const { return static_cast<Type*>(owner_.vertex()); }
  Type& operator*() const { return *operator->(); }

 private:
  Edge owner_;
};

/// Where the tensor's gradient goes now; nowhere if it needs none.
Edge edge_of(const TensorData& tensor);

/// Makes `result` the node's next output. It becomes a copy if anything else can write to it.
void attach(Node& node, Tensor& result);

/// An edge that is an error to follow.
Edge dead_end(const TensorData& tensor, std::string complaint);

/// The complaint for an op that lacks one.
std::string no_derivative(std::string_view op);

/// The same elements and placement, with no base and no edge.
Tensor detached(const TensorData& tensor);

/// Whether no other tensor is this one, its base, or a view of either.
bool is_only_handle(const Tensor& tensor);

/// Makes it a tensor of its own, which writes to its base no longer concern.
void part_from_base(TensorData& tensor);

}  // namespace tenon::core
