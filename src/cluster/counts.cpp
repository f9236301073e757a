#include "cluster/counts.h"

#include "base/counters.h"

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

}  // namespace

std::string save_counts(const Plan& plan) {
  std::string saved;
  for_each_count(plan, [&](const std::atomic<uint64_t>& count) { saved += bytes_of(count.load()); });
  return saved;
}

void add_counts(Plan& plan, std::string_view saved) {
  for_each_count(plan, [&](std::atomic<uint64_t>& count) {
    if (saved.size() < sizeof(uint64_t)) throw Error("a task's counts are cut short");
    count += load<uint64_t>(saved.data());
    saved.remove_prefix(sizeof(uint64_t));
  });
}

}  // namespace wring
