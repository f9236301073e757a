#pragma once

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

  void finish(Driver& driver) override {
    flush();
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
