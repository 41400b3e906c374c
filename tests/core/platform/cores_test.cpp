#include "platform/cores.hpp"

#include <sched.h>

#include <thread>

#include "support/support.hpp"

using tenon::platform::cpu_quota;
using tenon::test::TemporaryFolder;

TEST_CASE_METHOD(TemporaryFolder, "a version 2 quota is the tightest along the path, rounded up") {
  CHECK_FALSE(cpu_quota(path()));
  write("proc/self/cgroup", "0::/outer/inner\n");
  write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  CHECK_FALSE(cpu_quota(path()));
  write("sys/fs/cgroup/outer/inner/cpu.max", "800000 100000\n");
  CHECK(cpu_quota(path()) == 8);
  write("sys/fs/cgroup/outer/cpu.max", "250000 100000\n");
  CHECK(cpu_quota(path()) == 3);
}

TEST_CASE_METHOD(TemporaryFolder, "a container's version 1 quota is found at the mount") {
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(cpu_quota(path()));
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  CHECK(cpu_quota(path()) == 1);
}

TEST_CASE("affinity bounds the usable cores") {
  int cores = 0;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) {
      cores = tenon::platform::usable_cores();
    }
  }).join();
  CHECK(cores == 1);
}
