#include "cluster/counts.h"

#include "base/counters.h"
#include "exec/sorting_operator.h"

namespace wring {
namespace {

template <class AnyPlan, class Visit>
void for_each_count(AnyPlan& plan, const Visit& visit) {
  for (const Node* node : plan.order()) {
    if (!node->distributed) continue;
    auto& step = plan[*node];
    for (auto* count :
         {&step.meter.records_in, &step.meter.other_records_in, &step.out.records, &step.else_out.records})
      visit(*count);
  }
  for (auto* count : {&counters().stored_bytes_read, &counters().input_bytes, &counters().spilled_bytes})
    visit(*count);
}

SortingOperator* distributed_holder(const Plan& plan, const Node& node) {
  return node.distributed ? dynamic_cast<SortingOperator*>(plan[node].op.get()) : nullptr;
}

}  // namespace

std::string save_counts(const Plan& plan) {
  Saver saver;
  for_each_count(plan, [&](const std::atomic<uint64_t>& count) { saver.plain(count.load()); });
  for (const Node* node : plan.order()) {
    if (const SortingOperator* op = distributed_holder(plan, *node)) op->save_findings(saver);
  }
  return std::move(saver.bytes);
}

void add_counts(Plan& plan, std::string_view saved) {
  Loader loader(saved);
  for_each_count(plan, [&](std::atomic<uint64_t>& count) { count += loader.next<uint64_t>(); });
  for (const Node* node : plan.order()) {
    if (SortingOperator* op = distributed_holder(plan, *node)) op->add_findings(loader);
  }
}

}  // namespace wring
