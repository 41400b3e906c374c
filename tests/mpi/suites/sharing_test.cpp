#include <tenon/sharing.hpp>
#include <tenon/tenon.hpp>

#include "mpi/deal.hpp"
#include "support/catch.hpp"

namespace {

/// For ranks that are bound to ranges of cores, given as first and count.
std::vector<int> dealt(const std::vector<tenon::Shard>& bindings, std::optional<int> quota = {}) {
  std::vector<tenon::mpi::Cores> allowed(bindings.size());
  for (std::size_t rank = 0; rank < bindings.size(); ++rank) {
    for (std::int64_t core = 0; core < bindings[rank].count; ++core) {
      allowed[rank].set(bindings[rank].first + core);
    }
  }
  return tenon::mpi::deal_cores(allowed, quota);
}

}  // namespace

TEST_CASE("ranks divide the cores that they share, and keep those that are their own") {
  CHECK(dealt({{0, 8}, {0, 8}, {0, 8}}) == std::vector{3, 3, 2});
  CHECK(dealt({{0, 6}, {6, 2}}) == std::vector{6, 2});
  CHECK(dealt({{0, 1024}, {1024, 1024}, {0, 1024}}) == std::vector{512, 1024, 512});
  CHECK(dealt({{0, 2}, {0, 2}, {0, 2}}) == std::vector{1, 1, 1});
  CHECK(dealt({{0, 64}, {0, 64}}, 5) == std::vector{3, 2});
}

TEST_CASE("shards that make no sense are refused") {
  CHECK_THROWS_AS(tenon::shard(-1, 0, 2), tenon::ValueError);
  CHECK_THROWS_AS(tenon::shard(4, 2, 2), tenon::ValueError);
  CHECK_THROWS_AS(tenon::shard(4, 0, 0), tenon::ValueError);
  CHECK_THROWS_AS(tenon::spawn_rngs(0, tenon::Shard{-1, 2}), tenon::ValueError);
  CHECK_THROWS_AS(tenon::spawn_rngs(0, tenon::Shard{0xFFFF'FFFF, 1}), tenon::ValueError);
}

TEST_CASE("processes take the GPUs of the backend in use in turn") {
  tenon::Config config;
  config.plugin_paths = {TENON_BUILD_DIR "/tests/doubles/remote"};
  config.preferred_backend = "remote";
  const tenon::Runtime runtime(config);
  CHECK(tenon::gpu_in_turn(runtime, 2) == 0);
  CHECK(tenon::gpu_in_turn(runtime, 3) == 1);
  config.backend = "reference";
  CHECK_FALSE(tenon::gpu_in_turn(tenon::Runtime(config), 3));
}
