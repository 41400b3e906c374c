// Tenon's duplicate of a communicator, and the round of agreement that begins each collective.
//
// A round is one small reduction, the same for every collective. So whatever the ranks have called,
// their rounds meet, and all learn of a difference, a failure or a departure before any data moves.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mpi/terms.hpp"

namespace tenon::mpi {

class Channel {
 public:
  /// Collective. Throws ConfigError on every rank if one has a wrong TENON_MPI_CHUNK_BYTES.
  explicit Channel(MPI_Comm original);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  /// The ranks on this machine.
  [[nodiscard]] MPI_Comm machine() const { return machine_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int local_rank() const { return local_rank_; }
  [[nodiscard]] int local_size() const { return local_size_; }
  /// Whether this rank may run on more cores than are its share.
  [[nodiscard]] bool shares_cores() const { return shares_cores_; }
  /// The most that one MPI call carries.
  [[nodiscard]] std::int64_t chunk_bytes() const { return chunk_bytes_; }

  /// Runs `prepare`, and returns only if that succeeded and gave the same terms on every rank.
  /// Whatever can fail before the data has moved belongs in it. An error quotes rank `reference`.
  void agree(std::string_view op, const std::function<void(Terms&)>& prepare, int reference = 0);

  /// Takes part in one round only to make it fail.
  void withdraw(const std::string& message);

  void enter_block() { ++depth_; }
  /// Returns once every rank has come to the end of the block, and until then makes their rounds
  /// fail. Without a `failure` of its own, it throws as `agree` does.
  void leave_block(std::optional<std::string> failure);

  /// Begins this rank's last round, without waiting, since the others may be in another channel's.
  void leave();
  /// After `leave`: frees the duplicate and returns true, if that round is over.
  bool try_close();

 private:
  /// Reduced by the maximum. The ranks are counted down from `size`, so that 0 is none.
  struct Ballot {
    std::int64_t hash = 0;
    std::int64_t negated_hash = 0;
    std::int64_t failed = 0;
    std::int64_t left = 0;
    std::int64_t depth = 0;
  };

  void cast(const Ballot& ballot);
  /// One round. Throws if a rank has left, or if another has failed and this one has not.
  void vote(std::string_view op, std::int64_t hash, const std::optional<std::string>& failure);
  [[noreturn]] void explain(std::string_view op, const Terms& terms, int reference) const;
  [[nodiscard]] std::string text_from(int root, std::string text) const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Comm machine_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
  bool shares_cores_ = false;
  std::int64_t chunk_bytes_ = 0;

  Ballot ballot_;
  MPI_Request round_ = MPI_REQUEST_NULL;
  int depth_ = 0;  ///< The blocks of `together` that this rank is in.
  bool has_left_ = false;
  std::optional<int> departed_;  ///< Once another rank has left, there are no more rounds.
};

}  // namespace tenon::mpi
