#pragma once

#include "base/saved.h"
#include "exec/operator.h"
#include "exec/sorter.h"

namespace wring {

// A step that emits what it held by draining sorters, one stage after another. Since a sorter is all that
// passes between stages, a cluster can run each stage on ranges of keys, in other processes.
class SortingOperator : public Operator {
 public:
  struct Stage {
    Sorter* input;
    std::function<void(Driver&)> run;
  };

  // Moves any state kept elsewhere into the first stage's sorter.
  virtual void flush() {}
  virtual std::vector<Stage> stages() = 0;

  // What it has found out about its input as a whole, such as a column that mixes numbers and text. On a
  // cluster each task saves its findings, and the submitter adds them up and gives the note or the error.
  virtual void save_findings(Saver& /*saver*/) const {}
  virtual void add_findings(Loader& /*loader*/) {}
  virtual void report_findings() const {}

  void finish(Driver& driver) override {
    flush();
    if (out_->wants_more()) report_findings();
    for (const Stage& stage : stages()) {
      stage.run(driver);
      spilled_bytes_ += stage.input->spilled_bytes();
    }
  }
  StepStats stats() const override { return {.spilled_bytes = spilled_bytes_}; }

 private:
  uint64_t spilled_bytes_ = 0;
};

}  // namespace wring
