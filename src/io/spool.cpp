#include "io/spool.h"

#include <algorithm>
#include <cmath>

#include "base/settings.h"
#include "io/waiting.h"

namespace wring {
namespace {

constexpr size_t kPieceSize = 256 * kKiB;

}  // namespace

bool Spool::accepts(size_t size, Clock::duration silence) {
  if (size_ >= allowance_) {
    const std::chrono::duration<double> patience(std::sqrt(static_cast<double>(size_) / (1024 * kMiB)));
    if (silence < kWaitSlice + patience) return false;
    allowance_ = std::max<uint64_t>(2 * size_, 4 * kMiB);
  }
  // With no room anywhere append() fails the run, so first give a slow peer every chance.
  constexpr std::chrono::seconds kLastChance(5);
  return SpareMemory::has_room(size + kPieceSize) || SpillFile::has_room(size) || silence >= kLastChance;
}

void Spool::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const bool last_has_room =
        !pieces_.empty() && !pieces_.back().memory.empty() && pieces_.back().memory.size() < kPieceSize;
    size_t size = std::min(bytes.size(), kPieceSize);
    if (last_has_room) {
      Piece& last = pieces_.back();
      size = std::min(size, kPieceSize - last.memory.size());
      last.memory.append(bytes.substr(0, size));
      last.size += size;
    } else if (reservation_.try_grow(kPieceSize)) {
      pieces_.push_back({Buffer(kPieceSize), 0, size});
      pieces_.back().memory.append(bytes.substr(0, size));
    } else {
      const uint64_t offset = file_.append(bytes.substr(0, size));
      if (pieces_.size() > 1 && pieces_.back().memory.empty() && pieces_.back().size + size <= kPieceSize) {
        pieces_.back().size += size;
      } else {
        pieces_.push_back({Buffer(), offset, size});
      }
    }
    size_ += size;
    bytes.remove_prefix(size);
  }
}

std::string_view Spool::front() {
  const Piece& first = pieces_.front();
  if (!first.memory.empty()) return first.memory.view().substr(first.offset);
  if (loaded_.empty()) {
    file_.read_at(first.offset, loaded_.prepare(first.size), first.size);
    loaded_.resize(first.size);
    file_.discard(first.offset, first.size);
  }
  return loaded_.view().substr(loaded_.size() - first.size);
}

void Spool::pop(size_t size) {
  Piece& first = pieces_.front();
  first.offset += size;
  first.size -= size;
  size_ -= size;
  if (first.size > 0) return;
  if (!first.memory.empty()) reservation_.shrink(kPieceSize);
  loaded_.clear();
  pieces_.pop_front();
}

}  // namespace wring
