#include "base/settings.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/cgroup.h"
#include "base/error.h"
#include "base/message.h"

namespace wring {
namespace {
constexpr std::string_view kUnits = "KMGT";

const CgroupLimits& own_cgroup() {
  static const CgroupLimits limits = read_cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
  return limits;
}
}  // namespace

unsigned available_cpus() {
  cpu_set_t cpus;
  const long count =
      sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<unsigned>(std::clamp<uint64_t>(own_cgroup().cpus, 1, count));
}

uint64_t available_memory() {
  return std::min<uint64_t>(own_cgroup().memory, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

Settings::Settings() {
  const char* folder = std::getenv("TMPDIR");
  tmp_dir = folder != nullptr && *folder != 0 ? folder : "/tmp";
  const char* choice = std::getenv("WRING_SIMD");
  simd = choice == nullptr || std::string_view(choice) != "off";
}

Settings& settings() {
  static Settings instance;
  return instance;
}

uint64_t parse_size(std::string_view text, std::string_view what) {
  double amount = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), amount, std::chars_format::fixed);
  std::string unit(end, text.end());
  for (char& c : unit) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (const size_t power = unit.empty() ? std::string::npos : kUnits.find(unit[0]);
      power != std::string::npos) {
    amount = std::ldexp(amount, 10 * static_cast<int>(power + 1));
    unit.erase(0, unit.ends_with("IB") ? 2 : 1);
  }
  if (problem != std::errc() || (!unit.empty() && unit != "B") || !(amount >= 0 && amount < 0x1p62)) {
    throw UsageError("{} needs a size such as 512K, 128M or 2G, not {}", what, show(text));
  }
  return static_cast<uint64_t>(amount);
}

uint64_t parse_count(std::string_view text, std::string_view what) {
  uint64_t count = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), count);
  if (problem != std::errc() || end != text.end()) {
    throw UsageError("{} needs a whole number, not {}", what, show(text));
  }
  return count;
}

std::string format_size(uint64_t bytes) {
  if (bytes < kKiB) return fmt::format("{}B", bytes);
  double amount = static_cast<double>(bytes) / kKiB;
  size_t unit = 0;
  for (; amount >= kKiB && unit + 1 < kUnits.size(); ++unit) amount /= kKiB;
  return fmt::format("{:.{}f}{}", amount, amount < 10 && amount != std::floor(amount) ? 1 : 0, kUnits[unit]);
}

}  // namespace wring
