#include "base/resident.h"

#include <unistd.h>

#include <cstdio>

#include "base/settings.h"

namespace wring {

bool memory_is_full(size_t bytes) {
  constexpr size_t kProgramItself = 8 * kMiB;
  std::FILE* const file = std::fopen("/proc/self/statm", "re");
  if (file == nullptr) return true;
  size_t pages = 0;
  const bool known = std::fscanf(file, "%*s %zu", &pages) == 1;
  std::fclose(file);
  return !known || pages * sysconf(_SC_PAGESIZE) + bytes > settings().memory / 4 * 3 + kProgramItself;
}

}  // namespace wring
