#include "plan/wiring.h"

#include <algorithm>

namespace wring {

int64_t cpu_nanoseconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// What follows a fault in its morsel is dropped, so that a later fault cannot be taken for the first.
void Inlet::consume(const Batch& batch, Worker& worker) {
  bool& has_failed = current_[worker].has_failed;
  const bool had_failed = std::exchange(has_failed, !batch.last && (has_failed || batch.fault));
  pass_on(had_failed ? emptied(batch) : batch, worker);
}

void Inlet::pass_on(const Batch& batch, Worker& worker) {
  const Arena::Scope scope(worker.arena);
  records_.fetch_add(batch.size, std::memory_order_relaxed);
  if (nanoseconds_ == nullptr) return step_->consume(batch, worker);
  thread_local int64_t in_later_steps = 0;
  const int64_t start = cpu_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  const int64_t earlier = std::exchange(in_later_steps, 0);
  step_->consume(batch, worker);
  const int64_t elapsed = cpu_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
  *nanoseconds_ += elapsed - std::exchange(in_later_steps, earlier + elapsed);
}

void Outlet::consume(const Batch& batch, Worker& worker) {
  records.fetch_add(batch.size, std::memory_order_relaxed);
  for (Inlet* inlet : inlets_) inlet->consume(inlet->wants_more() ? batch : emptied(batch), worker);
}

bool Outlet::wants_more() const {
  if (satisfied_.load(std::memory_order_relaxed)) return false;
  const bool wanted =
      std::any_of(inlets_.begin(), inlets_.end(), [](const Inlet* inlet) { return inlet->wants_more(); });
  if (!wanted) satisfied_ = true;
  return wanted;
}

}  // namespace wring
