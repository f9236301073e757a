#include "base/resident.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/budget.h"
#include "base/error.h"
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

void require_room_for_copies(size_t record_bytes, size_t copies) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  constexpr size_t kOverhead = 4096 * kMiB;
#else
  constexpr size_t kOverhead = 23 * kMiB;
#endif
  if (!is_oversized(record_bytes) ||
      resident_memory() + copies * record_bytes <= settings().memory + kOverhead)
    return;
  throw Error(
      "a step holds {} for one record or group, and the copies do not fit in --memory {}; raise it to {}",
      format_size(record_bytes), format_size(settings().memory),
      format_size(std::max<uint64_t>(2 * settings().memory, 10 * record_bytes)));
}

}  // namespace wring
