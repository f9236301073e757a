// A step bound to its input's columns. The plan calls, in order: prune(), consume() for every batch of the
// input, and finish(). A step with a second input gets it through a SecondInput.
#pragma once

#include <string>
#include <vector>

#include "data/schema.h"
#include "exec/pass.h"
#include "exec/stream.h"

namespace wring {

// Which columns are used further on, and whether a later step may report a record's place.
// Columns that are not needed may be passed on as missing.
struct Needs {
  std::vector<bool> columns;
  bool places = false;

  // Everything of `schema`.
  static Needs all(const Schema& schema) { return {std::vector<bool>(schema.size(), true), true}; }

  void add(const std::vector<size_t>& indices) {
    for (const size_t index : indices) columns[index] = true;
  }
  void add(const std::vector<bool>& more) {
    for (size_t i = 0; i < more.size() && i < columns.size(); ++i) columns[i] = columns[i] || more[i];
  }
};

// What --stats shows beside the records in and out, which the plan counts.
struct StepStats {
  uint64_t matched = 0;
  uint64_t rejected = 0;
  uint64_t skipped = 0;
  uint64_t bytes = 0;
  uint64_t spilled_bytes = 0;
};

class SecondInput : public Consumer {
 public:
  // After the operator's own prune().
  virtual Needs needs() const = 0;
  virtual void end() {}
};

class Operator : public Consumer {
 public:
  const Schema& schema() const { return schema_; }
  void connect(Consumer& out, Consumer& rejected) {
    out_ = &out;
    else_ = &rejected;
  }

  // Learns what is needed of its output, and returns what it needs of its input.
  virtual Needs prune(const Needs& later) = 0;
  bool wants_more() const override { return out_->wants_more() || else_->wants_more(); }
  // Only the first `records` of its output will be used.
  virtual void limit_output(uint64_t /*records*/) {}
  // The input has ended: a step whose columns depend on the data now sets them.
  virtual void settle_schema() {}
  // The input has ended: runs the passes that emit whatever was held back.
  virtual void finish(Driver& /*driver*/) {}
  virtual SecondInput* second_input() { return nullptr; }

  // For --explain: what runs in parallel, what does not, and why.
  virtual std::string explain() const { return "parallel"; }
  virtual StepStats stats() const { return {}; }

 protected:
  // Passes on the records whose flag is 1, and gives the others to `else`.
  void route(const Batch& batch, const uint8_t* flags, Worker& worker) {
    else_->consume(else_->wants_more() ? batch.filter(flags, 0, worker.arena) : emptied(batch), worker);
    out_->consume(batch.filter(flags, 1, worker.arena), worker);
  }

  Schema schema_;
  Consumer* out_ = nullptr;
  Consumer* else_ = nullptr;  // Leads to the step's `else` file; wants nothing if there is none.
};

}  // namespace wring
