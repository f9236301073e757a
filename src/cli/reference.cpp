#include "cli/reference.h"

#include <algorithm>

#include "expr/aggregate.h"
#include "expr/function.h"
#include "steps/step.h"

namespace wring {
namespace {

template <class Row>
Topic topic_of(std::string section, const Row& row) {
  Topic topic{std::move(section), row.name, row.syntax, row.help, {}};
  if constexpr (requires { row.options; }) {
    if (row.options == nullptr) return topic;
    for (const OptionInfo& option : row.options())
      topic.options.emplace_back(fmt::format("{}={}", option.name, option.value), option.help);
  }
  return topic;
}

}  // namespace

std::vector<Topic> language_topics() {
  std::vector<Topic> topics;
  for (const StepInfo& step : step_table()) topics.push_back(topic_of("Steps", step));
  for (const AggregateInfo& aggregate : aggregate_table())
    topics.push_back(topic_of("Aggregates", aggregate));
  for (const FunctionInfo& function : function_table()) {
    const auto last_of_family = std::find_if(
        topics.rbegin(), topics.rend(), [&](const Topic& topic) { return topic.section == function.family; });
    topics.insert(last_of_family == topics.rend() ? topics.end() : last_of_family.base(),
                  topic_of(function.family, function));
  }
  return topics;
}

}  // namespace wring
