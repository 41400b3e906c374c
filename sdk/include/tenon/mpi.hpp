// Tensors across the ranks of an MPI job. Link tenon::mpi; docs/scaling.md is the guide.
//
//     const auto comm = tenon::mpi::init();
//     auto generators = comm.spawn_rngs(2024, 1000);
//     const auto mine = tenon::randn(generators, {std::ssize(generators), 64});
//     std::cout << comm.mean(mine, 0);
#pragma once

#include <tenon/export.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tenon/config.hpp>
#include <tenon/error.hpp>
#include <tenon/nn/module.hpp>
#include <tenon/sharing.hpp>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>
#include <type_traits>
#include <vector>

namespace tenon::mpi {

class Channel;
class Communicator;

namespace detail {

/// For the Python module, whose scopes are not C++'s. It is no part of the API.
struct TENON_API Binding {
  static void enter_block(const Communicator& comm);
  static void leave_block(const Communicator& comm, const std::optional<std::string>& failure);
  static void withdraw(const Communicator& comm, const std::string& message);
};

}  // namespace detail

/// Another rank has failed or left, so this one's collective cannot be done.
class TENON_API RankError : public Error {
 public:
  RankError(int rank, const std::string& message) : Error(ErrorKind::io, message), rank_(rank) {}
  /// The first such rank.
  [[nodiscard]] int rank() const noexcept { return rank_; }

 private:
  int rank_;
};

/// As `add`, `multiply`, `minimum` and `maximum` do it: integers wrap, NaN wins, and for bools the
/// sum is "any" and the product "all". These keep the dtype; the mean of integers is float64.
enum class Op { sum, prod, min, max, mean };

struct GradientOptions {
  /// This rank's part in the average: the rows behind its mean loss. With 0 it adds nothing.
  double weight = 1;
  /// Gradients travel together, up to this size. A larger one travels alone.
  std::int64_t bucket_bytes = std::int64_t{25} << 20U;
  Spare spare = {};
};

/// A shared handle to a group of ranks, for one thread at a time.
///
/// From `barrier` on, the methods are collective: every rank calls them, in the same order. Each
/// begins by comparing the ranks' calls. If they differ, all throw the same ShapeError, DTypeError
/// or ValueError. If one rank fails, it throws its own error and the others RankError. The
/// communicator stays usable, unless a rank has left.
///
/// A tensor may have any dtype, layout and backend. A result is new, and on its input's backend.
/// Collectives have no derivative: a backward pass through one throws GradientError.
class TENON_API Communicator {
 public:
  /// All ranks of the job. It starts MPI unless the program has, and then also ends it at exit.
  /// The first call is collective.
  static Communicator world();

  /// The ranks of an MPI_Comm, until the program frees that. Tenon works on a duplicate, so its
  /// messages never meet the program's. The first call for each MPI_Comm is collective.
  template <class Comm>
    requires std::is_pointer_v<Comm> || std::is_same_v<Comm, int>
  static Communicator adopt(Comm comm) {
    return adopt(static_cast<const void*>(&comm),
                 sizeof(Comm));  // NOLINT(bugprone-sizeof-expression)
  }

  // No moves, so that there is no empty state.
  Communicator(const Communicator&) = default;
  Communicator& operator=(const Communicator&) = default;
  ~Communicator() = default;

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;
  /// Among its ranks on this machine.
  [[nodiscard]] int local_rank() const;
  [[nodiscard]] int local_size() const;
  /// This rank's part of `count` items.
  [[nodiscard]] Shard shard(std::int64_t count) const;

  void barrier() const;

  /// Runs `work`, which may call collectives. If it throws on any rank, this throws on all. Either
  /// way, no rank goes on before all have come to the end of it.
  void together(const std::function<void()>& work) const;

  /// `config`, with this rank's share of its machine as the params `threads` and `device`. Those
  /// that are set already stay. `init` does this for the default runtime.
  [[nodiscard]] Config share_machine(Config config) const;

  /// This rank's shard of `tenon::spawn_rngs(seed, count)`.
  [[nodiscard]] std::vector<Generator> spawn_rngs(std::uint64_t seed, std::int64_t count) const;

  /// The ranks' tensors, combined element by element.
  [[nodiscard]] Tensor all_reduce(const Tensor& x, Op op = Op::sum) const;

  // Ranks other than the root may pass `{}` to these two, and then get a tensor of the current
  // runtime. If they pass one, it must have the root's shape and dtype.

  /// The root's tensor.
  [[nodiscard]] Tensor broadcast(const Tensor& x, int root = 0) const;
  /// This rank's shard, along an axis, of the root's tensor.
  [[nodiscard]] Tensor scatter(const Tensor& x, std::int64_t axis = 0, int root = 0) const;

  /// The ranks' tensors, concatenated along an axis, whose lengths may differ. A 0-d tensor counts
  /// as one of length 1.
  [[nodiscard]] Tensor all_gather(const Tensor& x, std::int64_t axis = 0) const;
  /// The same for the root alone. The others get a tensor that holds nothing.
  [[nodiscard]] Tensor gather(const Tensor& x, std::int64_t axis = 0, int root = 0) const;

  // As the free functions, on a tensor that is sharded along one of `axes`. Shards may have any
  // length, also 0.
  [[nodiscard]] Tensor mean(const Tensor& x, const Axes& axes = {}, bool keepdims = false) const;
  [[nodiscard]] Tensor var(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                           double correction = 0) const;
  [[nodiscard]] Tensor std(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                           double correction = 0) const;

  /// Writes the root's values into every rank's tensors, or its model's parameters and buffers.
  void broadcast_parameters(const std::vector<Tensor>& parameters, int root = 0) const;
  void broadcast_parameters(const nn::Module& model, int root = 0) const;

  /// Sets each parameter's gradient to the weighted mean of the ranks'. A missing one counts as
  /// zero; one that is missing on every rank stays so.
  void average_gradients(const std::vector<Tensor>& parameters,
                         const GradientOptions& options = {}) const;
  void average_gradients(const nn::Module& model, const GradientOptions& options = {}) const;

 private:
  friend struct detail::Binding;
  friend Communicator init(const Communicator& comm);
  explicit Communicator(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}
  static Communicator adopt(const void* comm, std::size_t bytes);

  std::shared_ptr<Channel> channel_;
};

/// Gives the default runtime this rank's GPU and share of the cores, and returns `comm`. It is
/// collective. That takes a new runtime, so call it before making a tensor. A second call changes
/// nothing. Without it, a collective warns once if the ranks compete for cores or for a GPU.
TENON_API Communicator init(const Communicator& comm = Communicator::world());

}  // namespace tenon::mpi
