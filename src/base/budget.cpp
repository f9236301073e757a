#include "base/budget.h"

#include <algorithm>
#include <atomic>

#include "base/plan_memory.h"
#include "base/settings.h"

namespace wring {
namespace {
std::atomic<size_t> transit_used = 0;

// A worker holds its block, the offsets and values taken from it, and output with its compressor.
constexpr size_t kBlocksPerWorker = 12;
constexpr size_t kAlwaysAllowed = 2;
}  // namespace

void fit_blocks_to_budget() {
  const size_t largest =
      std::clamp(settings().memory / 8 / kAlwaysAllowed / kBlocksPerWorker, 128 * kKiB, 64 * kMiB);
  settings().block_size = std::min(settings().block_size, largest);
}

unsigned worker_count() {
  // Compressors and merges work in blocks of about this size, however small the input's are.
  constexpr size_t kLeastBlock = 256 * kKiB;
  const size_t per_worker = std::max(settings().block_size, kLeastBlock) * kBlocksPerWorker;
  return std::min<size_t>(settings().threads, std::max(settings().memory / 8 / per_worker, kAlwaysAllowed));
}

size_t holder_share(size_t holders) {
  return (settings().memory / 8 * 5 - plan_memory()) / std::max<size_t>(holders, 1);
}

size_t usual_block_size() { return std::max(settings().block_size * 2, 512 * kKiB); }

size_t batch_byte_limit() { return std::max(2 * settings().block_size, 64 * kKiB); }

size_t batch_record_limit() {
  constexpr size_t kBytesPerOperation = 32;
  const size_t room = std::max(settings().memory / 8 / worker_count(), 4 * kMiB);
  return std::clamp<size_t>(room / (kBytesPerOperation * (program_operations() + 1)), 16, 8192);
}

bool is_oversized(size_t record_bytes) {
  return record_bytes > std::max(usual_block_size(), Reservation::limit() / worker_count() / 4);
}

size_t Reservation::limit() { return settings().memory / 4; }

bool Reservation::try_grow(size_t bytes) {
  size_t used = transit_used.load();
  do {
    if (bytes > limit() || used > limit() - bytes) return false;
  } while (!transit_used.compare_exchange_weak(used, used + bytes));
  size_ += bytes;
  return true;
}

void Reservation::shrink(size_t bytes) {
  size_ -= bytes;
  transit_used -= bytes;
}

}  // namespace wring
