#pragma once

#include <map>

#include "base/flags.h"
#include "base/settings.h"

namespace wring {

constexpr uint64_t kLeastMemory = 16 * kMiB;

// The options that set settings().
std::vector<Flag> resource_flags();

// The same, also noting each by name in `given`, to pass on to other processes.
std::vector<Flag> resource_flags(std::map<std::string, std::string>& given);

// Applies the options in WRING_OPTIONS, which the command line then overrides.
void parse_default_flags(const std::vector<Flag>& flags);

}  // namespace wring
