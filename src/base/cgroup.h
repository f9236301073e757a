#pragma once

#include <cstdint>
#include <string>

#include "base/settings.h"

namespace wring {

struct CgroupLimits {
  uint64_t memory = kUnlimited;
  uint64_t cpus = kUnlimited;
};

// The tightest limits over a process's cgroup and its ancestors, in version 1 or 2.
CgroupLimits read_cgroup_limits(const std::string& membership_file, const std::string& mount);

}  // namespace wring
