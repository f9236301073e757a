// A scheduled graph, bound to its inputs' columns and ready to run.
#pragma once

#include "plan/schedule.h"
#include "plan/wiring.h"

namespace wring {

struct BoundStep {
  StepMeter meter;
  std::unique_ptr<Operator> op;  // Null until its inputs' columns are known.
  bool columns_known = false;
  Needs needed;  // Of its output.
  std::optional<Inlet> inlet;
  std::optional<Inlet> other_inlet;
  Outlet out;
  Outlet else_out;
};

class Plan {
 public:
  Plan(Graph graph, bool timed);

  // Starts every input, and with `outputs` every output, then binds all steps that can be.
  void open(Outputs* outputs);

  // Runs the passes of one step, whose inputs have ended.
  void finish(const Node& node, Driver& driver);
  // Finishes every step in turn, through finish() or through `finish_step`.
  using FinishStep = std::function<void(const Node&, Driver&)>;
  void run();
  void run(const FinishStep& finish_step);

  const std::vector<Node*>& order() const { return schedule_.order; }
  BoundStep& operator[](const Node& node) { return steps_[node.id]; }
  const BoundStep& operator[](const Node& node) const { return steps_[node.id]; }
  // The steps that `node` feeds.
  const std::vector<const Node*>& consumers(const Node& node) const { return consumers_[node.id]; }

 private:
  void wire(const Node& node);
  void bind_ready();
  void bind(const Node& node);
  void prune(const Node& node);
  void run_range(size_t begin, size_t end, size_t first_strand, const FinishStep& finish_step);
  int64_t metered_nanoseconds() const;

  Graph graph_;
  Schedule schedule_;
  bool timed_;
  size_t memory_share_ = 0;
  std::deque<BoundStep> steps_;
  std::vector<std::vector<const Node*>> consumers_;
};

}  // namespace wring
