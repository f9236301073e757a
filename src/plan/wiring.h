// The consumers between operators. They fan out, count, and stop feeding a branch that wants no more.
#pragma once

#include <atomic>
#include <ctime>

#include "exec/stream.h"

namespace wring {

struct StepMeter {
  std::atomic<uint64_t> records_in = 0;
  std::atomic<uint64_t> other_records_in = 0;
  std::atomic<int64_t> nanoseconds = 0;  // CPU time in the step itself; measured only for --stats.
};

// Leads into one input of one step.
class Inlet final : public Consumer {
 public:
  Inlet(std::atomic<uint64_t>& records, std::atomic<int64_t>* nanoseconds)
      : records_(records), nanoseconds_(nanoseconds) {}

  // Until then the step is not bound, and nothing may arrive.
  void attach(Consumer& step) { step_ = &step; }
  void consume(const Batch& batch, Worker& worker) override;
  bool wants_more() const override { return step_ == nullptr || step_->wants_more(); }

 private:
  struct Morsel {
    bool has_failed = false;
  };

  void pass_on(const Batch& batch, Worker& worker);

  PerWorker<Morsel> current_;
  Consumer* step_ = nullptr;
  std::atomic<uint64_t>& records_;
  std::atomic<int64_t>* nanoseconds_;
};

class Outlet final : public Consumer {
 public:
  void add(Inlet& inlet) { inlets_.push_back(&inlet); }
  void consume(const Batch& batch, Worker& worker) override;
  bool wants_more() const override;
  std::atomic<uint64_t> records = 0;

 private:
  std::vector<Inlet*> inlets_;
  mutable std::atomic<bool> satisfied_ = false;
};

int64_t cpu_nanoseconds(clockid_t clock);

}  // namespace wring
