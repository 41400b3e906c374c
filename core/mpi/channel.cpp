#include "mpi/channel.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <exception>
#include <sstream>
#include <tenon/mpi.hpp>
#include <tuple>

#include "mpi/machine.hpp"
#include "platform/cores.hpp"
#include "platform/environment.hpp"
#include "support/errors.hpp"

namespace tenon::mpi {
namespace {

constexpr const char* chunk_variable = "TENON_MPI_CHUNK_BYTES";
constexpr std::int64_t smallest_chunk = 16;  // One element.
constexpr std::int64_t largest_chunk = std::int64_t{1} << 30U;
// MPI allocates as much for each reduction, and above 32 MiB malloc maps new pages every time.
constexpr std::int64_t usual_chunk = std::int64_t{1} << 24U;

/// 0 for a wrong value.
std::int64_t wanted_chunk_bytes() {
  const std::optional<std::string> text = platform::environment(chunk_variable);
  if (!text) {
    return usual_chunk;
  }
  std::int64_t bytes = 0;
  const char* end = text->data() + text->size();
  const bool is_number = std::from_chars(text->data(), end, bytes).ptr == end;
  return is_number && bytes >= smallest_chunk && bytes <= largest_chunk ? bytes : 0;
}

std::string lines_of(const Terms& terms) {
  std::string lines;
  for (const Term& term : terms) {
    lines += term.value;
    lines += '\n';
  }
  return lines;
}

/// Runs `work`, and returns what it threw and the message of that.
std::pair<std::exception_ptr, std::optional<std::string>> outcome_of(const auto& work) {
  try {
    work();
    return {};
  } catch (const std::exception& error) {
    return {std::current_exception(), error.what()};
  } catch (...) {
    return {std::current_exception(), "an exception of an unknown type"};
  }
}

}  // namespace

Channel::Channel(MPI_Comm original) : chunk_bytes_(wanted_chunk_bytes()) {
  if (MPI_Comm_dup(original, &comm_) != MPI_SUCCESS) {
    throw ValueError("adopt: MPI could not duplicate the communicator");
  }
  // After a failure of MPI itself the ranks cannot agree on anything, so the job ends.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  MPI_Allreduce(MPI_IN_PLACE, &chunk_bytes_, 1, MPI_INT64_T, MPI_MIN, comm_);
  if (chunk_bytes_ == 0) {
    MPI_Comm_free(&comm_);
    core::fail<ConfigError>("{}: expected a whole number from {} to {} on every rank",
                            chunk_variable, smallest_chunk, largest_chunk);
  }
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
  MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine_);
  MPI_Comm_rank(machine_, &local_rank_);
  MPI_Comm_size(machine_, &local_size_);
  shares_cores_ = share_of_cores(*this) < platform::usable_cores();
}

void Channel::agree(std::string_view op, const std::function<void(Terms&)>& prepare,
                    int reference) {
  Terms terms{{"collective", std::string(op)}};
  const auto [thrown, failure] = outcome_of([&] { prepare(terms); });
  const auto hash = static_cast<std::int64_t>(std::hash<std::string>()(lines_of(terms)) >> 1U);
  vote(op, hash, failure);
  if (thrown) {
    std::rethrow_exception(thrown);
  }
  if (ballot_.hash != -ballot_.negated_hash) {
    explain(op, terms, reference);
  }
}

void Channel::withdraw(const std::string& message) { vote({}, 0, message); }

void Channel::leave_block(std::optional<std::string> failure) {
  --depth_;
  std::exception_ptr thrown;
  if (failure) {
    withdraw(*failure);
  } else {
    const auto prepare = [&](Terms& terms) {
      terms.push_back({"number of enclosing blocks", std::to_string(depth_)});
    };
    std::tie(thrown, failure) = outcome_of([&] { agree("together", prepare); });
  }
  // A rank that is still inside may catch its error, and call another collective.
  while (failure && !has_left_ && !departed_ && ballot_.depth > depth_) {
    withdraw(*failure);
  }
  if (thrown) {
    std::rethrow_exception(thrown);
  }
}

void Channel::cast(const Ballot& ballot) {
  ballot_ = ballot;
  // Only a nonblocking reduction matches that of `leave`.
  MPI_Iallreduce(MPI_IN_PLACE, &ballot_, sizeof ballot_ / sizeof ballot_.hash, MPI_INT64_T, MPI_MAX,
                 comm_, &round_);
}

void Channel::vote(std::string_view op, std::int64_t hash,
                   const std::optional<std::string>& failure) {
  if (!has_left_ && !departed_) {
    cast({hash, -hash, failure ? size_ - rank_ : 0, 0, depth_});
    MPI_Wait(&round_, MPI_STATUS_IGNORE);
    if (ballot_.left != 0) {
      departed_ = size_ - static_cast<int>(ballot_.left);
    } else if (ballot_.failed != 0) {
      const int first = size_ - static_cast<int>(ballot_.failed);
      const std::string message = text_from(first, failure.value_or(""));
      if (!failure) {
        throw RankError(first, fmt::format("{}: rank {} failed: {}", op, first, message));
      }
    }
  }
  if (departed_ && !failure) {
    throw RankError(*departed_, fmt::format("{}: rank {} has left without calling it: its program "
                                            "has ended, or has freed the communicator",
                                            op, *departed_));
  }
  if (has_left_ && !failure) {
    core::fail<ValueError>("{}: the communicator has been freed, or MPI has ended", op);
  }
}

/// Throws the first difference between `reference` and the first rank that differs from it.
void Channel::explain(std::string_view op, const Terms& terms, int reference) const {
  // Ranks in different collectives may have different references.
  MPI_Allreduce(MPI_IN_PLACE, &reference, 1, MPI_INT, MPI_MIN, comm_);
  const std::string mine = lines_of(terms);
  const std::string expected = text_from(reference, mine);
  int other = mine == expected ? size_ : rank_;
  MPI_Allreduce(MPI_IN_PLACE, &other, 1, MPI_INT, MPI_MIN, comm_);

  std::istringstream first(expected);
  std::istringstream second(text_from(other, mine));
  std::array<std::string, 2> values;
  int position = 0;
  while (std::getline(first, values[0]) && std::getline(second, values[1]) &&
         values[0] == values[1]) {
    ++position;
  }
  // A third rank may differ earlier, and so have other terms by then.
  const Term term = rank_ == reference ? terms.at(position) : Term();
  auto kind = static_cast<int>(term.kind);
  MPI_Bcast(&kind, 1, MPI_INT, reference, comm_);
  const std::string message =
      fmt::format("{}: expected the same {} on every rank, got {} on rank {} and {} on rank {}", op,
                  text_from(reference, term.subject), values[0], reference, values[1], other);
  switch (static_cast<ErrorKind>(kind)) {
    case ErrorKind::shape:
      throw ShapeError(message);
    case ErrorKind::dtype:
      throw DTypeError(message);
    default:
      throw ValueError(message);
  }
}

std::string Channel::text_from(int root, std::string text) const {
  auto length = static_cast<int>(std::min<std::size_t>(text.size(), largest_chunk));
  MPI_Bcast(&length, 1, MPI_INT, root, comm_);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, comm_);
  return text;
}

void Channel::leave() {
  if (!std::exchange(has_left_, true) && !departed_) {
    cast({.left = size_ - rank_});
  }
}

bool Channel::try_close() {
  int is_over = 0;
  if (has_left_) {
    MPI_Test(&round_, &is_over, MPI_STATUS_IGNORE);
  }
  if (is_over != 0) {
    MPI_Comm_free(&machine_);
    MPI_Comm_free(&comm_);
  }
  return is_over != 0;
}

void Communicator::barrier() const {
  channel_->agree("barrier", [](Terms&) {});
}

void Communicator::together(const std::function<void()>& work) const {
  channel_->enter_block();
  const auto [thrown, failure] = outcome_of([&] { work(); });
  channel_->leave_block(failure);
  if (thrown) {
    std::rethrow_exception(thrown);
  }
}

void detail::Binding::enter_block(const Communicator& comm) { comm.channel_->enter_block(); }

void detail::Binding::leave_block(const Communicator& comm,
                                  const std::optional<std::string>& failure) {
  comm.channel_->leave_block(failure);
}

void detail::Binding::withdraw(const Communicator& comm, const std::string& message) {
  comm.channel_->withdraw(message);
}

}  // namespace tenon::mpi
