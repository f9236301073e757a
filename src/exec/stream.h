// How records move. A pass pumps one Source: every worker claims a morsel and carries it depth-first
// through all consumers. Passes run one after another.
//
// Threading rules:
// - Consumers are called by all workers at once. Their state is immutable, per worker, or behind a Turnstile.
// - Every morsel must reach every consumer of its pass, emptied if need be: turnstiles count on it.
// - Bad data is not thrown but travels as Batch::fault, until a consumer that needs its whole input reports
//   it. Any exception that does escape cancels the run.
#pragma once

#include <vector>

#include "base/budget.h"
#include "base/error.h"
#include "data/batch.h"

namespace wring {

class Pass;

// A sequence is the pass's number above the morsel's.
constexpr int kMorselBits = 40;
inline uint64_t morsel_index(uint64_t sequence) { return sequence & ((uint64_t{1} << kMorselBits) - 1); }

// Work that a step has put off, for a worker that would otherwise wait. The step does whatever is left.
class Chores {
 public:
  // False if there was none.
  virtual bool do_one(size_t worker_index) = 0;

 protected:
  ~Chores() = default;
};

struct alignas(64) Worker {
  unsigned index = 0;
  Arena arena;                  // Cleared before each morsel.
  uint64_t first_sequence = 0;  // A source numbers its morsels from here, without gaps.
  Pass* pass = nullptr;
  std::vector<Chores*> chores;  // Of this pass.

  // If the batch has a fault, fails the pass with it (the earliest in input order wins) and returns true.
  bool report_fault(const Batch& batch) const;
  void take_on(Chores& more);
  void do_a_chore() const;
};

template <class T>
class PerWorker {
 public:
  struct alignas(64) Slot : T {};

  T& operator[](const Worker& worker) { return slots_[worker.index]; }
  T& operator[](size_t index) { return slots_[index]; }
  size_t size() const { return slots_.size(); }
  auto begin() { return slots_.begin(); }
  auto end() { return slots_.end(); }

 private:
  std::vector<Slot> slots_ = std::vector<Slot>(worker_count());
};

class Consumer {
 public:
  virtual ~Consumer() = default;
  virtual void consume(const Batch& batch, Worker& worker) = 0;
  // Once false, it stays false, and the source may stop.
  virtual bool wants_more() const { return true; }
};

class Source {
 public:
  virtual ~Source() = default;
  // Claims the next morsel and gives it to `out`. False if none was left.
  virtual bool produce(Worker& worker, Consumer& out) = 0;
  // A hint, so that a small input starts no threads.
  virtual bool exhausted() const { return false; }
  // From any thread: no more morsels are wanted. A produce() that is waiting for input must return soon.
  virtual void interrupt() {}
};

// Ends the batch before the bad record, with the error as its fault.
inline void cut_at(Batch& batch, const RowError& error) {
  batch.fault = std::make_exception_ptr(Error("{}{}", place_prefix(batch.place(error.row)), error.what()));
  batch.size = error.row;
}

// The batch's place in the order, without its records or fault.
inline Batch emptied(const Batch& batch) {
  Batch result = batch;
  result.size = 0;
  result.fault = nullptr;
  return result;
}

// The batch as one that more of its morsel follow, leaving the fault to them.
inline Batch continued(const Batch& batch) {
  Batch result = batch;
  result.last = false;
  result.fault = nullptr;
  return result;
}

// Runs `work`, which reads `batch`. After a RowError it cuts the batch and runs again, so the fault reported
// never depends on block size.
template <class Work>
auto on_valid_prefix(Batch& batch, const Work& work) {
  for (;;) {
    try {
      return work();
    } catch (const RowError& error) {
      if (error.row >= batch.size) throw;
      cut_at(batch, error);
    }
  }
}

}  // namespace wring
