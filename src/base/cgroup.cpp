#include "base/cgroup.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace wring {
namespace {

// The numbers that start a file. "max", -1 and a missing file all leave 0: no limit.
std::pair<int64_t, int64_t> read_numbers(const std::string& path) {
  std::pair<int64_t, int64_t> numbers;
  std::ifstream(path) >> numbers.first >> numbers.second;
  return numbers;
}

void limit_memory(CgroupLimits& limits, const std::string& path) {
  const int64_t bytes = read_numbers(path).first;
  if (bytes > 0) limits.memory = std::min<uint64_t>(limits.memory, bytes);
}

void limit_cpus(CgroupLimits& limits, std::pair<int64_t, int64_t> quota_and_period) {
  const auto [quota, period] = quota_and_period;
  if (quota > 0 && period > 0) limits.cpus = std::min<uint64_t>(limits.cpus, (quota + period - 1) / period);
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& membership_file, const std::string& mount) {
  CgroupLimits limits;
  std::ifstream memberships(membership_file);
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(memberships, id, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, path)) {
    if (!path.ends_with('/')) path += '/';
    for (size_t slash = 0; (slash = path.find('/', slash)) != std::string::npos; ++slash) {
      const std::string folder = fmt::format("{}/{}{}", mount, controllers, path.substr(0, slash + 1));
      if (controllers.empty()) {
        limit_memory(limits, folder + "memory.max");
        limit_cpus(limits, read_numbers(folder + "cpu.max"));
      } else if (controllers == "memory") {
        limit_memory(limits, folder + "memory.limit_in_bytes");
      } else if (controllers == "cpu" || controllers == "cpu,cpuacct") {
        limit_cpus(limits, {read_numbers(folder + "cpu.cfs_quota_us").first,
                            read_numbers(folder + "cpu.cfs_period_us").first});
      }
    }
  }
  return limits;
}

}  // namespace wring
