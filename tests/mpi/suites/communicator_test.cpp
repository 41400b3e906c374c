// A program that starts and ends MPI itself. Every rank runs every test.
#include <mpi.h>

#include <cstdlib>
#include <tenon/mpi.hpp>
#include <tenon/nn.hpp>
#include <tenon/tenon.hpp>

#include "support/catch.hpp"

namespace {

using Catch::Contains;
using tenon::Tensor;
using tenon::mpi::Communicator;
using tenon::mpi::RankError;

Communicator adopted_world() {
  int is_started = 0;
  MPI_Initialized(&is_started);
  if (is_started == 0) {
    CHECK_THROWS_WITH(Communicator::adopt(MPI_COMM_WORLD), Contains("has not been started"));
    MPI_Init(nullptr, nullptr);
    std::atexit([] { MPI_Finalize(); });
  }
  return Communicator::adopt(MPI_COMM_WORLD);
}

}  // namespace

TEST_CASE("an adopted communicator has the program's ranks, until the program frees it") {
  const Communicator world = adopted_world();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, 0, &half);
  const Communicator comm = Communicator::adopt(half);

  std::vector<int> members;
  for (int rank = world.rank() % 2; rank < world.size(); rank += 2) {
    members.push_back(rank);
  }
  CHECK(comm.rank() == world.rank() / 2);
  CHECK(comm.all_gather(tenon::array(world.rank())).to_vec<int>() == members);

  MPI_Comm_free(&half);
  CHECK_THROWS_WITH(comm.barrier(), Contains("has been freed"));
  CHECK_THROWS_WITH(Communicator::adopt(half), Contains("a null one"));
  CHECK(Communicator::world().all_reduce(tenon::array(1)).item<int>() == world.size());
}

TEST_CASE("the program's own messages and collectives may be under way") {
  const Communicator comm = adopted_world();
  int count = 1;
  MPI_Request request = MPI_REQUEST_NULL;
  // The ranks begin it at different points, which one communicator would not allow.
  const auto begin = [&] {
    MPI_Iallreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  };
  if (comm.rank() == 0) {
    begin();
  }
  CHECK(comm.all_reduce(tenon::array(2)).item<int>() == 2 * comm.size());
  if (comm.rank() != 0) {
    begin();
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(count == comm.size());
}

TEST_CASE("an exception on one rank is thrown on all") {
  const Communicator comm = adopted_world();
  const int last = comm.size() - 1;
  const bool has_collective = GENERATE(false, true);
  const auto work = [&] {
    if (comm.rank() == last) {
      throw std::logic_error("no such file");
    }
    if (has_collective) {
      comm.barrier();
    }
  };
  if (comm.rank() == last) {
    CHECK_THROWS_AS(comm.together(work), std::logic_error);
  } else {
    CHECK_THROWS_MATCHES(comm.together(work), RankError,
                         Catch::Predicate<RankError>([&](const RankError& error) {
                           return error.rank() == last &&
                                  std::string(error.what()).ends_with("failed: no such file");
                         }));
  }
  CHECK_NOTHROW(comm.barrier());
}

TEST_CASE("disagreements have their own error types") {
  const Communicator comm = adopted_world();
  if (comm.size() > 1) {
    const tenon::DType dtype = comm.rank() == 0 ? tenon::int8 : tenon::uint8;
    CHECK_THROWS_AS(comm.all_reduce(tenon::ones({comm.rank()})), tenon::ShapeError);
    CHECK_THROWS_AS(comm.all_reduce(tenon::ones({1}, dtype)), tenon::DTypeError);
    CHECK_THROWS_AS(comm.spawn_rngs(comm.rank(), 3), tenon::ValueError);
  }
  CHECK_THROWS_WITH(comm.all_reduce(Tensor()), Contains("expected a tensor"));
}

TEST_CASE("a model takes the root's parameters") {
  const Communicator comm = adopted_world();
  const auto layer = [](std::uint64_t seed) {
    return tenon::nn::Linear(tenon::nn::VarBuilder::from_varmap(tenon::nn::VarMap(seed)), 3, 2);
  };
  const tenon::nn::Linear model = layer(comm.rank());
  comm.broadcast_parameters(model, comm.size() - 1);
  CHECK(model.parameters()[0].to_vec<float>() ==
        layer(comm.size() - 1).parameters()[0].to_vec<float>());
}

TEST_CASE("a runtime of the program's own gets its share, and keeps its results") {
  const Communicator comm = adopted_world();
  tenon::Config config;
  config.plugin_paths = {TENON_BUILD_DIR "/tests/doubles/remote"};
  config.backend = "remote";  // It poses as two GPUs.
  const tenon::Runtime runtime(comm.share_machine(config));
  const Tensor total = comm.all_reduce(runtime.backend().zeros({2}));
  CHECK(total.runtime() == runtime);
  CHECK(total.device() == "remote:" + std::to_string(comm.local_rank() % 2));

  config.params = {{"threads", "7"}, {"device", "1"}};
  CHECK(comm.share_machine(config).params == config.params);
}
