#include "plan/schedule.h"

#include <algorithm>
#include <map>
#include <set>

#include "steps/parsers.h"

namespace wring {
namespace {

using Second = Step::Second;
using NodeSet = std::set<const Node*>;

void collect_ancestors(const Node* node, NodeSet& found) {
  if (node == nullptr || !found.insert(node).second) return;
  collect_ancestors(node->input.from, found);
  collect_ancestors(node->other.from, found);
}

// With the node itself.
NodeSet ancestors(const Node* node) {
  NodeSet found;
  collect_ancestors(node, found);
  return found;
}

void collect_feeders(const Node* node, NodeSet& seen, NodeSet& found) {
  if (!seen.insert(node).second) return;
  if (!node->emits_as_it_reads()) {
    found.insert(node);
    return;
  }
  collect_feeders(node->input.from, seen, found);
  if (node->step.second == Second::after) collect_feeders(node->other.from, seen, found);
}

// The sources and blocking steps whose passes go through `node`.
NodeSet feeders(const Node* node) {
  NodeSet seen;
  NodeSet found;
  collect_feeders(node, seen, found);
  return found;
}

class Scheduler {
 public:
  explicit Scheduler(Graph& graph) : graph_(graph) {
    for (Node& node : graph.nodes) {
      if (node.step.second != Second::before && node.step.second != Second::beside) continue;
      for (const Node* feeder : feeders(node.input.from)) waiting_joins_[feeder].push_back(&node);
    }
  }

  Schedule run() {
    for (Node* end : graph_.ends) visit(end);
    Schedule schedule{order_, {}};
    for (const Node* node : order_) {
      if (node->step.second != Second::beside) continue;
      const size_t end = position_.at(node->other.from) + 1;
      const size_t size = runs_apart_.contains(node) ? ancestors(node->other.from).size() : 1;
      schedule.strands.push_back({end - size, end, node});
    }
    std::reverse(schedule.strands.begin(), schedule.strands.end());
    return schedule;
  }

 private:
  void visit(Node* node) {
    if (node == nullptr || position_.contains(node)) return;
    in_progress_.insert(node);
    // A join's other side goes first wherever it can, so that this step's records need not be held for it.
    for (Node* join : waiting_joins_[node]) {
      const NodeSet needed = ancestors(join->other.from);
      if (std::none_of(needed.begin(), needed.end(),
                       [&](const Node* step) { return in_progress_.contains(step); })) {
        visit(join->other.from);
      }
    }
    const bool other_is_first = node->step.second != Second::after;
    Link& first = other_is_first ? node->other : node->input;
    Link& second = other_is_first ? node->input : node->other;
    visit(first.from);
    visit(second.from);
    if (node->step.second != Second::none) hold_early_records(*node, first, second);
    in_progress_.erase(node);
    append(node);
  }

  void append(Node* node) {
    position_[node] = order_.size();
    order_.push_back(node);
  }

  size_t first_flow(const Node* node) const {
    size_t earliest = SIZE_MAX;
    for (const Node* feeder : feeders(node)) earliest = std::min(earliest, position_.at(feeder));
    return earliest;
  }

  void hold_early_records(const Node& node, Link& first, Link& second) {
    size_t columns_known = 0;
    for (const Node* step : ancestors(&node)) {
      if (step->step.late_schema) columns_known = std::max(columns_known, position_.at(step));
    }
    const bool is_merge = node.step.second == Second::beside;
    if (is_merge && columns_known == 0 && serves_only(node)) runs_apart_.insert(&node);
    if (first_flow(first.from) < columns_known || (is_merge && !runs_apart_.contains(&node)))
      hold(first, node);
    if (first_flow(second.from) < columns_known || first_flow(second.from) <= position_.at(first.from))
      hold(second, node);
  }

  void hold(Link& link, const Node& node) {
    append(
        &graph_.insert(hold_step("hold the records for " + node.text.substr(0, node.text.find(' '))), link));
  }

  // Whether the merge's second input and all above it feed nothing else, `else` files aside.
  bool serves_only(const Node& merge) const {
    const NodeSet side = ancestors(merge.other.from);
    for (const Node& node : graph_.nodes) {
      if (side.contains(&node)) continue;
      if (side.contains(node.input.from) && !node.input.from_else) return false;
      if (side.contains(node.other.from) && &node != &merge) return false;
    }
    const size_t end = position_.at(merge.other.from) + 1;
    return std::all_of(order_.begin() + (end - side.size()), order_.begin() + end,
                       [&](const Node* node) { return side.contains(node); });
  }

  Graph& graph_;
  std::map<const Node*, std::vector<Node*>> waiting_joins_;
  NodeSet in_progress_;
  NodeSet runs_apart_;
  std::vector<Node*> order_;
  std::map<const Node*, size_t> position_;
};

}  // namespace

Schedule make_schedule(Graph& graph) { return Scheduler(graph).run(); }

}  // namespace wring
