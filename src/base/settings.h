// The process's resources and limits. The command line sets them before any other thread starts.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace wring {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;
constexpr uint64_t kUnlimited = std::numeric_limits<uint64_t>::max();

constexpr size_t kMaxRecordSize = 256 * kMiB;
constexpr size_t kMaxColumns = 100'000;
constexpr size_t kMaxContainerDepth = 8;
constexpr size_t kMaxExpressionDepth = 1000;

unsigned available_cpus();    // By affinity and cgroup quota.
uint64_t available_memory();  // The lesser of the machine's and the cgroup's.

struct Settings {
  Settings();

  unsigned threads = available_cpus();
  size_t block_size = 256 * kKiB;
  uint64_t memory = available_memory() / 2;
  std::string tmp_dir;
  uint64_t max_tmp = kUnlimited;
  uint64_t max_input = kUnlimited;
  bool quiet = false;
  // WRING_SIMD=off selects the scalar reference of every kernel.
  bool simd = true;
};

Settings& settings();

// Reads "64", "4K", "1.5G", "128MB". `what` names the option in the UsageError.
uint64_t parse_size(std::string_view text, std::string_view what);
uint64_t parse_count(std::string_view text, std::string_view what);
std::string format_size(uint64_t bytes);

}  // namespace wring
