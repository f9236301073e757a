#include "steps/write/reorder.h"

#include "exec/stream.h"

namespace wring {

size_t write_queue_limit() { return size_t{2} * worker_count(); }

void wait_unless_cancelled(std::condition_variable& moved, std::unique_lock<std::mutex>& lock) {
  throw_if_cancelled();
  moved.wait_for(lock, std::chrono::milliseconds(20));
}

bool Reorder::is_turn(uint64_t sequence) const { return morsel_index(sequence) == 0 || sequence == next_; }

void Reorder::submit(Piece piece) {
  std::unique_lock lock(mutex_);
  while (parked_.size() >= write_queue_limit() && (committing_ || !is_turn(piece.sequence))) {
    wait_unless_cancelled(moved_, lock);
  }
  const uint64_t sequence = piece.sequence;
  parked_.emplace(sequence, std::move(piece));
  if (committing_) return;

  committing_ = true;
  while (!parked_.empty() && is_turn(parked_.begin()->first)) {
    auto node = parked_.extract(parked_.begin());
    lock.unlock();
    commit_(node.mapped());
    lock.lock();
    if (node.mapped().last) next_ = node.key() + 1;
    moved_.notify_all();
  }
  committing_ = false;
}

}  // namespace wring
