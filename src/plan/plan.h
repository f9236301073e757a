// A scheduled graph, bound to its inputs' columns and ready to run.
#pragma once

#include "plan/schedule.h"
#include "plan/wiring.h"

namespace wring {

struct BoundStep {
  struct Port {
    std::optional<Inlet> inlet;
    std::optional<Needs> needs;  // Everything, until the step is bound.
  };

  StepMeter meter;
  std::unique_ptr<Operator> op;  // Null until its inputs' columns are known.
  bool columns_known = false;
  Needs needed;  // Of its output.
  Port input;
  Port other;
  Outlet out;
  Outlet else_out;

  Port& port(bool is_other) { return is_other ? other : input; }
};

// Sources are bound first, and then the other steps in order.
class BindObserver {
 public:
  virtual ~BindObserver() = default;
  virtual void sources_bound() = 0;
  virtual void before_bind(Node& node) = 0;
  virtual void after_bind(Node& node) = 0;
};

class Plan {
 public:
  Plan(Graph graph, bool timed);

  // Starts every input and output, then binds all steps that can be. Without `outputs` it starts only the
  // inputs that can be read without effects.
  void open(Outputs* outputs, BindObserver* observer);
  // In a cluster's task: only the distributed steps, leaving a share of memory for each of `other_holders`.
  void open_distributed(size_t other_holders);

  // Runs the passes of one step, whose inputs have ended.
  void finish(const Node& node, Driver& driver);
  // Tells the steps that have it as their second input that it has ended. finish() does so itself.
  void end_output(const Node& node);
  // Finishes every step in turn, through finish() or through `finish_step`.
  using FinishStep = std::function<void(const Node&, Driver&)>;
  void run();
  void run(const FinishStep& finish_step);

  const std::vector<Node*>& order() const { return schedule_.order; }
  const Node& node(size_t id) const { return graph_.nodes[id]; }
  size_t memory_share() const;
  BoundStep& operator[](const Node& node) { return steps_[node.id]; }
  const BoundStep& operator[](const Node& node) const { return steps_[node.id]; }
  // The steps that `node` feeds.
  const std::vector<const Node*>& consumers(const Node& node) const { return consumers_[node.id]; }

 private:
  void wire(const Node& node);
  void open_steps(Outputs* outputs, size_t other_holders);
  void bind_ready();
  void bind(const Node& node);
  void prune(const Node& node);
  void run_range(size_t begin, size_t end, size_t first_strand, Driver& driver,
                 const FinishStep& finish_step);
  int64_t metered_nanoseconds() const;

  Graph graph_;
  Schedule schedule_;
  bool timed_;
  bool only_distributed_ = false;
  BindObserver* observer_ = nullptr;
  size_t holders_ = 0;
  std::deque<BoundStep> steps_;
  std::vector<std::vector<const Node*>> consumers_;
};

}  // namespace wring
