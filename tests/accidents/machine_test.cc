// Defaults that follow the CPUs and the memory which the daemon may use.
#include "server/config/machine.h"

#include <filesystem>
#include <map>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using server::Machine;

Machine InspectWith(const std::map<std::string, std::string>& files) {
  const TempDirectory root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    WriteFile(root.path() / name, text);
  }
  return Machine::Inspect(root.path());
}

TEST(MachineTest, TheTightestQuotaAboveTheProcessCounts) {
  const Machine machine = InspectWith({{"proc/self/cgroup", "0::/pod/app\n"},
                                       {"sys/fs/cgroup/cpu.max", "800000 100000\n"},
                                       {"sys/fs/cgroup/pod/cpu.max", "50000 100000\n"},
                                       {"sys/fs/cgroup/pod/app/cpu.max", "max 100000\n"}});
  EXPECT_TRUE(machine.has_cpu_quota);
  EXPECT_EQ(machine.cpus, 1);
}

TEST(MachineTest, AContainerOfVersionOneSeesItsQuotaAtTheTop) {
  const Machine machine =
      InspectWith({{"proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  EXPECT_TRUE(machine.has_cpu_quota);
  EXPECT_EQ(machine.cpus, 1);
}

TEST(MachineTest, TheTightestMemoryLimitCountsInEitherVersion) {
  EXPECT_EQ(InspectWith({{"proc/self/cgroup", "0::/pod/app\n"},
                         {"sys/fs/cgroup/memory.max", "max\n"},
                         {"sys/fs/cgroup/pod/memory.max", "805306368\n"},
                         {"sys/fs/cgroup/pod/app/memory.max", "1073741824\n"}})
                .memory_limit,
            805306368);
  const auto of_version_one = [](const char* limit) {
    return InspectWith({{"proc/self/cgroup", "4:memory:/docker/abc\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", limit}})
        .memory_limit;
  };
  EXPECT_EQ(of_version_one("268435456\n"), 268435456);
  EXPECT_EQ(of_version_one("9223372036854771712\n"), std::nullopt);
}

TEST(MachineTest, WithoutAQuotaTheAffinityCounts) {
  cpu_set_t before;
  ASSERT_EQ(sched_getaffinity(0, sizeof(before), &before), 0);
  const std::map<std::string, std::string> unlimited = {
      {"proc/self/cgroup", "1:cpu:/\n0::/\n"},
      {"sys/fs/cgroup/cpu.max", "max 100000\n"},
      {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}};
  EXPECT_FALSE(InspectWith(unlimited).has_cpu_quota);
  EXPECT_EQ(InspectWith(unlimited).cpus, CPU_COUNT(&before));
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
  EXPECT_EQ(InspectWith(unlimited).cpus, 1);
  ASSERT_EQ(sched_setaffinity(0, sizeof(before), &before), 0);
}

}  // namespace
}  // namespace inkwell::test
