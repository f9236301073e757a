#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

#include "steps/write/piece.h"

namespace wring {

// Puts pieces back in input order without holding their workers up: a piece whose turn has not come is
// parked, and whoever fills the gap commits it.
class Reorder {
 public:
  // `commit` is called by one thread at a time.
  explicit Reorder(std::function<void(Piece&)> commit) : commit_(std::move(commit)) {}

  // Waits only if too many pieces are parked already.
  void submit(Piece piece);
  bool empty() const { return parked_.empty(); }

 private:
  bool is_turn(uint64_t sequence) const;

  std::function<void(Piece&)> commit_;
  std::mutex mutex_;
  std::condition_variable moved_;
  std::multimap<uint64_t, Piece> parked_;  // A morsel's pieces stay in the order of their arrival.
  uint64_t next_ = 0;
  bool committing_ = false;
};

// How many pieces or blocks may wait in each of a write's queues.
size_t write_queue_limit();

// Waits a short while for `moved`, unless the run has failed.
void wait_unless_cancelled(std::condition_variable& moved, std::unique_lock<std::mutex>& lock);

}  // namespace wring
