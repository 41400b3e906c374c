// Starting and ending MPI, and the channel that belongs to each of the program's communicators.
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <mutex>
#include <tenon/mpi.hpp>
#include <thread>

#include "mpi/channel.hpp"
#include "platform/environment.hpp"
#include "support/errors.hpp"

namespace tenon::mpi {
namespace {

struct Session {
  std::mutex mutex;
  /// Of the attribute by which a communicator points to its channel.
  int key = MPI_KEYVAL_INVALID;
  std::vector<std::shared_ptr<Channel>> channels;

  void close_finished() {
    std::erase_if(channels, [](const auto& channel) { return channel->try_close(); });
  }
};

/// Never destroyed: MPI may end after the program's statics.
Session& session() {
  static auto* const instance = new Session;
  return *instance;
}

bool holds(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

int on_free(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*state*/) {
  const std::unique_ptr<std::shared_ptr<Channel>> channel(
      static_cast<std::shared_ptr<Channel>*>(attribute));
  const std::lock_guard lock(session().mutex);
  (*channel)->leave();
  return MPI_SUCCESS;
}

/// Without this, a rank that ends early would wait in MPI_Finalize, and the others in a collective.
int on_finalize(MPI_Comm /*comm*/, int /*key*/, void* /*attribute*/, void* /*state*/) {
  Session& state = session();
  const std::lock_guard lock(state.mutex);
  for (const auto& channel : state.channels) {
    channel->leave();
  }
  for (state.close_finished(); !state.channels.empty(); state.close_finished()) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return MPI_SUCCESS;
}

int channel_key() {
  Session& state = session();
  const std::lock_guard lock(state.mutex);
  if (state.key == MPI_KEYVAL_INVALID) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &state.key, nullptr);
    // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
    int hook = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &hook, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, hook, nullptr);
  }
  return state.key;
}

std::shared_ptr<Channel> channel_of(MPI_Comm comm) {
  const int key = channel_key();
  void* attribute = nullptr;
  int flag = 0;
  MPI_Comm_get_attr(comm, key, static_cast<void*>(&attribute), &flag);
  if (flag != 0) {
    return *static_cast<std::shared_ptr<Channel>*>(attribute);
  }
  MPI_Comm_test_inter(comm, &flag);
  if (flag != 0) {
    throw ValueError("adopt: expected a communicator of one group, got an intercommunicator");
  }
  auto channel = std::make_shared<Channel>(comm);
  MPI_Comm_set_attr(comm, key, new std::shared_ptr(channel));
  const std::lock_guard lock(session().mutex);
  session().close_finished();
  session().channels.push_back(channel);
  return channel;
}

void start_mpi() {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  static const pid_t starter = getpid();  // A forked child is no rank.
  std::atexit([] {
    if (getpid() == starter && !holds(MPI_Finalized)) {
      MPI_Finalize();
    }
  });
}

/// Tasks that their launcher has not connected would each do the whole job, on the same files.
void check_launch(int size) {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const std::optional<std::string> tasks = platform::environment(variable)) {
      if (size == 1 && *tasks != "1") {
        core::fail<ConfigError>(
            "{} is {}, but MPI sees this process alone; start it with the mpirun of Tenon's MPI, "
            "or with srun --mpi=pmix",
            variable, *tasks);
      }
      return;
    }
  }
}

}  // namespace

Communicator Communicator::world() {
  static std::once_flag started;
  std::call_once(started, [] {
    if (!holds(MPI_Initialized)) {
      start_mpi();
    }
  });
  const Communicator all = adopt(MPI_COMM_WORLD);
  check_launch(all.size());
  return all;
}

Communicator Communicator::adopt(const void* comm, std::size_t bytes) {
  if (bytes != sizeof(MPI_Comm)) {
    throw ValueError("adopt: expected an MPI_Comm of the MPI that Tenon was built with");
  }
  if (!holds(MPI_Initialized) || holds(MPI_Finalized)) {
    throw ValueError("adopt: MPI has not been started, or has ended");
  }
  MPI_Comm given = *static_cast<const MPI_Comm*>(comm);
  if (given == MPI_COMM_NULL || given == MPI_Comm{}) {
    throw ValueError("adopt: expected a communicator, got a null one");
  }
  return Communicator(channel_of(given));
}

int Communicator::rank() const { return channel_->rank(); }
int Communicator::size() const { return channel_->size(); }
int Communicator::local_rank() const { return channel_->local_rank(); }
int Communicator::local_size() const { return channel_->local_size(); }

Shard Communicator::shard(std::int64_t count) const { return tenon::shard(count, rank(), size()); }

}  // namespace tenon::mpi
