#include "exec/pass.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

namespace wring {

namespace {

class CountedSource final : public Source {
 public:
  using Produce = std::function<void(size_t, Batch, Worker&)>;
  CountedSource(size_t count, const Produce& produce) : count_(count), produce_(produce) {}

  bool produce(Worker& worker, Consumer& /*out*/) override {
    const size_t index = next_++;
    if (index >= count_) return false;
    Batch frame;
    frame.sequence = worker.first_sequence + index;
    produce_(index, frame, worker);
    return true;
  }
  bool exhausted() const override { return next_ >= count_; }

 private:
  size_t count_;
  const Produce& produce_;
  std::atomic<size_t> next_ = 0;
};

// A kernel that packs work onto few CPUs can leave a new thread beside its busy parent for a second or more.
// So it is started on the `distance`th CPU after the parent's, and is then free to move.
void move_away(std::jthread& thread, size_t distance) {
  cpu_set_t allowed;
  int cpu = sched_getcpu();
  if (cpu < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  for (distance %= CPU_COUNT(&allowed); distance > 0; distance -= CPU_ISSET(cpu, &allowed) ? 1 : 0)
    cpu = (cpu + 1) % CPU_SETSIZE;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  pthread_setaffinity_np(thread.native_handle(), sizeof one, &one);
  pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}

}  // namespace

class Pass {
 public:
  Pass(Source& source, Consumer& out) : source_(source), out_(out) {}

  // One morsel; false once the pass is over.
  bool advance(Worker& worker) {
    if (stopped_) return false;
    try {
      throw_if_cancelled();
      worker.arena.clear();
      if (!source_.produce(worker, out_)) return false;
    } catch (...) {
      cancel_run();
      stop();
      throw;
    }
    stop_if_unwanted();
    return true;
  }

  void stop_if_unwanted() {
    if (!out_.wants_more()) stop();
  }

  void report(const Batch& batch) {
    {
      const std::lock_guard lock(mutex_);
      const std::pair position(batch.sequence, batch.size);
      if (!fault_ || position < fault_position_) {
        fault_ = batch.fault;
        fault_position_ = position;
      }
    }
    stop();
  }

  void throw_fault() const {
    if (fault_) std::rethrow_exception(fault_);
  }

 private:
  void stop() {
    if (!stopped_.exchange(true)) source_.interrupt();
  }

  Source& source_;
  Consumer& out_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::exception_ptr fault_;
  std::pair<uint64_t, size_t> fault_position_;
};

bool Worker::report_fault(const Batch& batch) const {
  if (batch.fault) pass->report(batch);
  return batch.fault != nullptr;
}

void Worker::take_on(Chores& more) {
  if (std::ranges::find(chores, &more) == chores.end()) chores.push_back(&more);
}

void Worker::do_a_chore() const {
  for (Chores* each : chores) {
    if (each->do_one(index)) return;
  }
}

Driver::Driver(uint64_t first_pass) : workers_(worker_count()), next_pass_(first_pass) {
  for (unsigned i = 0; i < workers_.size(); ++i) workers_[i].index = i;
}

void Driver::set_current(Pass* pass) {
  const std::lock_guard lock(mutex_);
  current_ = pass;
}

void Driver::stop_if_unwanted() {
  const std::lock_guard lock(mutex_);
  if (current_ != nullptr) current_->stop_if_unwanted();
}

void Driver::pump(Source& source, Consumer& out) {
  Pass pass(source, out);
  set_current(&pass);
  const auto forget = [](Driver* driver) { driver->set_current(nullptr); };
  const std::unique_ptr<Driver, decltype(forget)> at_end(this, forget);
  for (Worker& worker : workers_) {
    worker.pass = &pass;
    worker.chores.clear();
    worker.first_sequence = next_pass_ << kMorselBits;
  }
  ++next_pass_;
  if (out.wants_more() && pass.advance(workers_[0])) {
    in_parallel(source.exhausted() ? 1 : workers_.size(), [&](size_t index) {
      while (pass.advance(workers_[index])) {
      }
    });
  }
  pass.throw_fault();
}

void Driver::pump(size_t count, Consumer& out, const std::function<void(size_t, Batch, Worker&)>& produce) {
  CountedSource source(count, produce);
  pump(source, out);
}

void in_parallel(size_t count, const std::function<void(size_t)>& task) {
  std::mutex mutex;
  std::exception_ptr failure;
  std::atomic<bool> cancelled = false;
  const auto guarded = [&](size_t index) {
    try {
      task(index);
    } catch (const Cancelled&) {
      cancelled = true;
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      cancel_run();
    }
  };
  if (count > 0) {
    std::vector<std::jthread> threads;
    for (size_t index = 1; index < count; ++index) move_away(threads.emplace_back(guarded, index), index);
    guarded(0);
  }
  if (failure) std::rethrow_exception(failure);
  if (cancelled) throw Cancelled();
}

}  // namespace wring
