#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "exec/stream.h"

namespace wring {

// Lets morsels through one at a time, in input order. It cannot deadlock, as morsels are claimed in order.
class Turnstile {
 public:
  bool is_turn(uint64_t sequence) const { return morsel_index(sequence) == 0 || next_.load() == sequence; }
  // Returns at once if the morsel already has the turn.
  void enter(uint64_t sequence);
  void leave(uint64_t sequence);

 private:
  std::atomic<uint64_t> next_ = 0;
  std::atomic<unsigned> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable moved_;
};

// Runs `work` in input order. The turn is kept from a morsel's first batch to its last.
template <class Work>
void in_order(Turnstile& turnstile, const Batch& batch, const Work& work) {
  turnstile.enter(batch.sequence);
  work();
  if (batch.last) turnstile.leave(batch.sequence);
}

// A mutex for claims that last microseconds: it spins a while first, as waking a thread takes longer.
class ClaimLock {
 public:
  void lock();
  bool try_lock() { return mutex_.try_lock(); }
  bool try_lock_briefly();
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace wring
