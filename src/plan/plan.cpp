#include "plan/plan.h"

#include <algorithm>
#include <cstdlib>
#include <future>

#include "base/plan_memory.h"
#include "base/settings.h"

namespace wring {

Plan::Plan(Graph graph, bool timed)
    : graph_(std::move(graph)),
      schedule_(make_schedule(graph_)),
      timed_(timed),
      steps_(graph_.nodes.size()),
      consumers_(graph_.nodes.size()) {
  for (const Node* node : order()) wire(*node);
}

void Plan::wire(const Node& node) {
  BoundStep& step = (*this)[node];
  for (const bool is_other : {false, true}) {
    const Link& link = node.link(is_other);
    if (link.from == nullptr) continue;
    Inlet& inlet =
        step.port(is_other).inlet.emplace(is_other ? step.meter.other_records_in : step.meter.records_in,
                                          timed_ ? &step.meter.nanoseconds : nullptr);
    BoundStep& producer = (*this)[*link.from];
    (link.from_else ? producer.else_out : producer.out).add(inlet);
    consumers_[link.from->id].push_back(&node);
  }
}

void Plan::open(Outputs* outputs, BindObserver* observer) {
  observer_ = observer;
  open_steps(outputs, 0);
}

void Plan::open_distributed(size_t other_holders) {
  only_distributed_ = true;
  open_steps(nullptr, other_holders);
}

void Plan::open_steps(Outputs* outputs, size_t other_holders) {
  std::vector<const Node*> nodes(order().begin(), order().end());
  std::erase_if(nodes, [this](const Node* node) { return only_distributed_ && !node->distributed; });
  holders_ =
      other_holders + std::ranges::count_if(nodes, [](const Node* node) { return node->step.holds_data; });

  if (outputs == nullptr) std::erase_if(nodes, [](const Node* node) { return node->reading_has_effects(); });
  for (const Node* node : nodes) {
    if (node->step.open) node->step.open(outputs);
  }
  std::erase_if(nodes, [](const Node* node) { return node->step.flow != Step::Flow::source; });
  for (const Node* source : nodes) bind(*source);
  if (observer_ != nullptr) observer_->sources_bound();
  bind_ready();
  for (const Node* source : nodes) prune(*source);
}

void Plan::bind_ready() {
  const auto is_ready = [this](const Link& link) {
    return link.from == nullptr || (*this)[*link.from].columns_known;
  };
  std::vector<const Node*> bound;
  for (Node* node : order()) {
    if ((*this)[*node].op != nullptr || !is_ready(node->input) || !is_ready(node->other)) continue;
    if (node->step.flow == Step::Flow::source || (only_distributed_ && !node->distributed)) continue;
    if (observer_ != nullptr) observer_->before_bind(*node);
    bind(*node);
    if (observer_ != nullptr) observer_->after_bind(*node);
    bound.push_back(node);
  }
  for (auto node = bound.rbegin(); node != bound.rend(); ++node) prune(**node);
}

size_t Plan::memory_share() const {
  // Tests shrink the share, to make small inputs spill.
  const char* forced = std::getenv("WRING_SHARE");
  return forced != nullptr ? parse_size(forced, "WRING_SHARE") : holder_share(holders_);
}

void Plan::bind(const Node& node) {
  const Schema none;
  const auto schema_of = [&](const Link& link) -> const Schema& {
    return link.from != nullptr ? (*this)[*link.from].op->schema() : none;
  };
  BoundStep& step = (*this)[node];
  constexpr size_t kBytesPerColumn = 120;
  charge_columns(schema_of(node.input).size() + schema_of(node.other).size(),
                 kBytesPerColumn * (node.step.holds_data ? 2 : 1));
  step.op = node.step.bind({schema_of(node.input), schema_of(node.other), memory_share(), node.distributed});
  // A step that another is built from may have hidden columns.
  if (step.op->schema().size() > kMaxColumns && node.step.label.empty())
    throw ProgramError(node.span, "this makes more than {} columns", kMaxColumns);
  step.columns_known = !node.step.late_schema;
  step.op->connect(step.out, step.else_out);
  if (step.input.inlet) step.input.inlet->attach(*step.op);
  if (step.other.inlet) step.other.inlet->attach(*step.op->second_input());

  const std::vector<const Node*>& next = consumers(node);
  if (next.size() == 1 && next[0]->step.head) step.op->limit_output(*next[0]->step.head);
}

// Later steps are pruned first.
void Plan::prune(const Node& node) {
  BoundStep& step = (*this)[node];
  step.needed = {std::vector<bool>(step.op->schema().size())};
  for (const Node* consumer : consumers(node)) {
    for (const bool is_other : {false, true}) {
      if (consumer->link(is_other).from != &node) continue;
      const Needs needs = (*this)[*consumer].port(is_other).needs.value_or(Needs::all(step.op->schema()));
      step.needed.add(needs.columns);
      step.needed.places = step.needed.places || needs.places;
    }
  }
  step.input.needs = step.op->prune(step.needed);
  if (step.other.inlet) step.other.needs = step.op->second_input()->needs();
}

int64_t Plan::metered_nanoseconds() const {
  int64_t total = 0;
  for (const BoundStep& step : steps_) total += step.meter.nanoseconds;
  return total;
}

void Plan::finish(const Node& node, Driver& driver) {
  BoundStep& step = (*this)[node];
  if (node.step.late_schema) {
    step.op->settle_schema();
    step.columns_known = true;
    bind_ready();
  }
  // What the process spends meanwhile outside all steps' consume() is this step's.
  const auto unclaimed = [this] {
    return timed_ ? cpu_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - metered_nanoseconds() : 0;
  };
  const int64_t before = unclaimed();
  step.op->finish(driver);
  step.meter.nanoseconds += std::max<int64_t>(unclaimed() - before, 0);
  end_output(node);
}

void Plan::end_output(const Node& node) {
  for (const Node* consumer : consumers(node)) {
    if (consumer->other.from == &node && (*this)[*consumer].op != nullptr)
      (*this)[*consumer].op->second_input()->end();
  }
}

void Plan::run() {
  run([this](const Node& node, Driver& driver) { finish(node, driver); });
}

void Plan::run(const FinishStep& finish_step) {
  Driver driver;
  run_range(0, order().size(), 0, driver, finish_step);
}

// Strands before `first_strand` enclose this range.
void Plan::run_range(size_t begin, size_t end, size_t first_strand, Driver& driver,
                     const FinishStep& finish_step) {
  const std::vector<Schedule::Strand>& strands = schedule_.strands;
  std::map<const Node*, Driver> drivers;
  std::map<const Node*, std::future<void>> running;
  try {
    for (size_t at = begin; at < end;) {
      size_t s = first_strand;
      while (s < strands.size() && strands[s].begin != at) ++s;
      if (s < strands.size()) {
        Driver* const own = &drivers[strands[s].merge];
        running[strands[s].merge] = std::async(std::launch::async, [&, s, own] {
          run_range(strands[s].begin, strands[s].end, s + 1, *own, finish_step);
        });
        at = strands[s].end;
        continue;
      }
      const Node& node = *order()[at++];
      finish_step(node, driver);
      if (auto strand = running.extract(&node)) {
        drivers.at(&node).stop_if_unwanted();
        strand.mapped().get();
        drivers.erase(&node);
      }
    }
  } catch (const Cancelled&) {
    // A strand's failure cancelled this thread, and is the one to report.
    in_parallel(running.size(), [&](size_t index) { std::next(running.begin(), index)->second.get(); });
    throw;
  } catch (...) {
    cancel_run();
    throw;
  }
}

}  // namespace wring
