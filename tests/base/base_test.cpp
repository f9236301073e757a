#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "base/arena.h"
#include "base/cgroup.h"
#include "base/error.h"
#include "base/message.h"

namespace wring {
namespace {

TEST(Cgroup, TakesTheTightestLimitsOfAllAncestors) {
  const std::string root = testing::TempDir() + "cgroup-" + std::to_string(getpid());
  std::filesystem::create_directories(root + "/jobs/night");
  std::filesystem::create_directories(root + "/memory/old");
  std::ofstream(root + "/jobs/memory.max") << "1000000\n";
  std::ofstream(root + "/jobs/cpu.max") << "max 100000\n";
  std::ofstream(root + "/jobs/night/memory.max") << "max\n";
  std::ofstream(root + "/jobs/night/cpu.max") << "250000 100000\n";
  std::ofstream(root + "/memory/old/memory.limit_in_bytes") << "4096\n";
  std::ofstream(root + "/version2") << "0::/jobs/night\n";
  std::ofstream(root + "/version1") << "5:cpuset:/\n4:memory:/old\n";

  EXPECT_EQ(read_cgroup_limits(root + "/version2", root).memory, 1000000U);
  EXPECT_EQ(read_cgroup_limits(root + "/version2", root).cpus, 3U);
  EXPECT_EQ(read_cgroup_limits(root + "/version1", root).memory, 4096U);
  EXPECT_EQ(read_cgroup_limits(root + "/version1", root).cpus, kUnlimited);
  std::filesystem::remove_all(root);
}

TEST(Sizes, AreReadInAnyUsualSpelling) {
  EXPECT_EQ(parse_size("64", "size"), 64U);
  EXPECT_EQ(parse_size("1.5k", "size"), 1536U);
  EXPECT_EQ(parse_size("2MiB", "size"), 2 * kMiB);
  for (const char* wrong : {"", "-1", "1X", "M", "1e99"})
    EXPECT_THROW(parse_size(wrong, "size"), UsageError) << wrong;
}

TEST(Messages, ShowOddBytesEscaped) { EXPECT_EQ(show("é\xC9\x1b\xC2\xA0\t"), R"("é\xC9\x1B\u{A0}\t")"); }

TEST(Messages, SuggestOnlyNearNames) {
  EXPECT_EQ(suggest("AMUONT", {"key", "amount"}), "; did you mean amount?");
  EXPECT_EQ(suggest("zone", {"key", "amount"}), "; choose from key, amount");
}

TEST(Arena, ScopeFreesOnlyItsOwnAllocations) {
  Arena arena;
  const std::string_view kept = arena.copy("kept");
  const size_t used = arena.used();
  {
    const Arena::Scope scope(arena);
    std::fill_n(arena.array<char>(3 * kMiB), 3 * kMiB, 'x');
  }
  EXPECT_EQ(arena.used(), used);
  EXPECT_EQ(kept, "kept");
}

TEST(Buffer, KeepsItsBytesAsItGrowsIntoMappedMemory) {
  Buffer buffer;
  std::string expected;
  for (int i = 0; expected.size() < 9 * kMiB; ++i) {
    const std::string piece(100'001, static_cast<char>('a' + i % 26));
    buffer.append(piece);
    expected += piece;
  }
  EXPECT_TRUE(buffer.view() == expected);
}

}  // namespace
}  // namespace wring
