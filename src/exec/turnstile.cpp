#include "exec/turnstile.h"

#include <sched.h>

#include <chrono>

namespace wring {
namespace {

// Yielding keeps the wait cheap when there are more threads than cores.
template <class Ready>
bool spin_until(const Ready& ready, int microseconds = 600) {
  if (ready()) return true;
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
  do {
    sched_yield();
    if (ready()) return true;
  } while (std::chrono::steady_clock::now() < give_up);
  return false;
}

}  // namespace

void Turnstile::enter(uint64_t sequence) {
  if (spin_until([&] { return is_turn(sequence); })) return;
  std::unique_lock lock(mutex_);
  ++sleepers_;
  while (!is_turn(sequence)) {
    throw_if_cancelled();
    moved_.wait_for(lock, std::chrono::milliseconds(20));
  }
  --sleepers_;
}

void Turnstile::leave(uint64_t sequence) {
  next_ = sequence + 1;
  if (sleepers_ == 0) return;
  const std::lock_guard lock(mutex_);
  moved_.notify_all();
}

bool ClaimLock::try_lock_briefly() {
  return spin_until([&] { return mutex_.try_lock(); }, 100);
}

void ClaimLock::lock() {
  if (!spin_until([&] { return mutex_.try_lock(); })) mutex_.lock();
}

}  // namespace wring
