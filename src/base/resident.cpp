#include "base/resident.h"

#include <unistd.h>

#include <cstdio>

#include "base/settings.h"

namespace wring {

uint64_t resident_memory() {
  std::FILE* const file = std::fopen("/proc/self/statm", "re");
  if (file == nullptr) return 0;
  size_t pages = 0;
  const bool known = std::fscanf(file, "%*s %zu", &pages) == 1;
  std::fclose(file);
  return known ? pages * sysconf(_SC_PAGESIZE) : 0;
}

bool memory_is_full(size_t bytes) {
  constexpr size_t kProgramItself = 8 * kMiB;
  const uint64_t resident = resident_memory();
  return resident == 0 || resident + bytes > settings().memory / 4 * 3 + kProgramItself;
}

}  // namespace wring
