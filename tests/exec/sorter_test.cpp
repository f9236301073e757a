#include "exec/sorter.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <random>

#include "exec/key_table.h"
#include "exec/shared_run.h"
#include "exec/turnstile.h"

namespace wring {
namespace {

// Keys with long shared prefixes, few or many different bytes, and repeats. None is a prefix of another.
std::vector<std::string> random_keys(unsigned seed) {
  std::mt19937 random(seed);
  const std::string prefix(random() % 3 * 17, 'p');
  const unsigned alphabet = seed % 2 == 0 ? 3 : 255;
  std::vector<std::string> keys(random() % 6000);
  for (std::string& key : keys) {
    key = prefix;
    for (size_t size = random() % 24; size > 0; --size) key += static_cast<char>(1 + random() % alphabet);
    key += '\0';
  }
  return keys;
}

void fill(Sorter& sorter, const std::vector<std::string>& keys) {
  for (size_t i = 0; i < keys.size(); ++i) sorter.lane(i % worker_count()).add(keys[i], {}, {"payload"});
}

std::vector<std::string> drained(Sorter& sorter) {
  std::vector<std::string> keys;
  Driver driver;
  Turnstile turnstile;
  sorter.drain(driver, [&](const SortedMorsel& morsel, Worker& /*worker*/) {
    in_order(turnstile, morsel.frame(), [&] {
      for (const SortEntry& entry : morsel.entries) keys.emplace_back(entry.record().key());
    });
  });
  return keys;
}

TEST(Sorter, AgreesWithStdSortAtAnyBudget) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    settings().threads = 1 + seed % 4;
    std::vector<std::string> keys = random_keys(seed);
    Sorter sorter(seed % 3 == 0 ? 64 * kMiB : 8 * kKiB << seed % 5);
    fill(sorter, keys);
    std::sort(keys.begin(), keys.end());
    EXPECT_TRUE(drained(sorter) == keys) << "seed " << seed;
  }
}

TEST(Sorter, GivesLargeSpillsSpaceBackWhileMerging) {
  settings().threads = 2;
  settings().memory = kMiB;
  Sorter sorter(kMiB);
  const std::string payload(1000, 'p');
  std::mt19937 random(1);
  for (size_t i = 0; i < 16000; ++i) sorter.lane(i % 2).add(bytes_of(random()), {}, {payload});
  settings().max_tmp = 17 * kMiB;
  EXPECT_FALSE(SpillFile::has_room(8 * kMiB));
  std::atomic<bool> had_room = false;
  Driver driver;
  sorter.drain(driver, [&](const SortedMorsel& morsel, Worker& /*worker*/) {
    if (morsel.final) had_room = SpillFile::has_room(8 * kMiB);
  });
  EXPECT_TRUE(had_room);
  settings() = Settings();
}

TEST(SharedRuns, SharesCoverAllRecordsAndNeverDivideAGroup) {
  constexpr size_t kShares = 5;
  const std::string folder = testing::TempDir() + "runs-" + std::to_string(getpid());
  std::vector<std::string> paths = {folder + "/absent"};
  std::vector<std::string> expected;
  Outputs outputs;
  for (const unsigned seed : {2, 4, 6}) {
    const std::vector<std::string> keys = random_keys(seed);
    expected.insert(expected.end(), keys.begin(), keys.end());
    Sorter sorter(64 * kKiB);
    fill(sorter, keys);
    export_run(sorter, outputs, paths.emplace_back(folder + "/" + std::to_string(seed)));
  }
  outputs.commit();

  std::vector<std::string> all;
  for (size_t share = 0; share < kShares; ++share) {
    Sorter sorter(kMiB);
    import_runs(paths, share, kShares, sorter);
    const std::vector<std::string> keys = drained(sorter);
    ASSERT_GT(keys.size(), expected.size() / kShares / 2);
    EXPECT_TRUE(all.empty() || all.back() < keys.front());
    all.insert(all.end(), keys.begin(), keys.end());
  }
  std::sort(expected.begin(), expected.end());
  EXPECT_TRUE(all == expected);
  std::filesystem::remove_all(folder);
}

TEST(KeyTable, NumbersKeysAsAMapWould) {
  Arena arena;
  KeyTable table;
  std::map<std::string, size_t> expected;
  for (unsigned seed = 0; seed < 8; ++seed) {
    const std::vector<std::string> keys = random_keys(seed);
    std::vector<Field> fields(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) fields[i] = Field(arena.copy(keys[i]));
    std::vector<uint32_t> ids(keys.size());
    table.insert(hash_keys(fields.data(), keys.size(), arena), keys.size(), ids.data());
    for (size_t i = 0; i < keys.size(); ++i) {
      ASSERT_EQ(ids[i], expected.emplace(keys[i], expected.size()).first->second);
      ASSERT_EQ(table.key(ids[i]), keys[i]);
    }
  }
}

}  // namespace
}  // namespace wring
