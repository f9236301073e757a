#include "base/column_memory.h"

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "base/settings.h"

namespace wring {
namespace {

constexpr size_t kColumnAllowance = 12 * kMiB;

std::atomic<size_t> charged_for_columns = 0;

}  // namespace

void charge_columns(size_t columns, size_t bytes_each) {
  charged_for_columns += columns * bytes_each;
  if (column_memory() <= settings().memory / 2) return;
  throw Error("so many columns do not fit in --memory {}; allow about 2K for each column and each aggregate",
              format_size(settings().memory));
}

size_t column_memory() { return std::max<size_t>(charged_for_columns, kColumnAllowance) - kColumnAllowance; }

}  // namespace wring
