#include "plan/explain.h"

#include "base/message.h"
#include "base/settings.h"

namespace wring {
namespace {

class Explainer {
 public:
  Explainer(const Plan& plan, const std::function<std::string(const Node&)>& where)
      : plan_(plan), where_(where) {}

  std::string run() {
    text_ = fmt::format("{}, blocks of {}, memory {}\n", plural(worker_count(), "thread"),
                        format_size(settings().block_size), format_size(settings().memory));
    size_t passes = 0;
    for (const Node* node : plan_.order()) {
      if (node->emits_as_it_reads()) continue;
      const bool is_source = node->step.flow == Step::Flow::source;
      text_ +=
          fmt::format("\npass {}: {}{}\n", ++passes, is_source ? "" : "the result of ", step_title(*node));
      if (is_source) describe(*node, 2);
      if (is_source && plan_[*node].op != nullptr) remark(2, columns_read(*node));
      follow(*node, 1);
    }
    return text_;
  }

 private:
  void remark(size_t depth, const std::string& text) {
    if (!text.empty()) text_ += fmt::format("{:{}}- {}\n", "", 2 * depth, text);
  }

  void describe(const Node& node, size_t depth) {
    const Operator* op = plan_[node].op.get();
    const char* const unbound = node.reading_has_effects() ? "not read until the program runs"
                                                           : "bound once its input's columns are known";
    remark(depth, op != nullptr ? op->explain() : unbound);
    if (where_) remark(depth, where_(node));
  }

  std::string columns_read(const Node& node) const {
    const Schema& schema = plan_[node].op->schema();
    std::string names;
    size_t count = 0;
    for (size_t i = 0; i < schema.size(); ++i) {
      if (plan_[node].needed.columns[i]) names += (count++ == 0 ? ": " : ", ") + printable(schema[i].name);
    }
    if (count == schema.size()) return "uses all " + plural(count, "column");
    return fmt::format("uses {} of {}{}", count, plural(schema.size(), "column"), names);
  }

  // Branches are indented; a plain chain is not.
  void follow(const Node& node, size_t depth) {
    const std::vector<const Node*>& consumers = plan_.consumers(node);
    for (size_t i = 0; i < consumers.size(); ++i) {
      const Node& next = *consumers[i];
      const bool is_second =
          next.other.from == &node && (next.input.from != &node || (i > 0 && consumers[i - 1] == &next));
      const bool branches = consumers.size() > 1;
      text_ += fmt::format("{:{}}{}{}{}\n", "", 2 * depth, branches ? "+ " : "",
                           is_second ? "the other side of " : "", step_title(next));
      const size_t inner = depth + (branches ? 1 : 0);
      if (!is_second) describe(next, inner + 1);
      if (next.emits_as_it_reads() && !is_second) follow(next, inner);
    }
  }

  const Plan& plan_;
  const std::function<std::string(const Node&)>& where_;
  std::string text_;
};

}  // namespace

std::string explain(const Plan& plan, const std::function<std::string(const Node&)>& where) {
  return Explainer(plan, where).run();
}

std::string step_title(const Node& node) {
  std::string title;
  for (const char c : node.text) {
    const bool is_space = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!is_space || !title.ends_with(' ')) title += is_space ? ' ' : c;
  }
  if (title.ends_with(' ')) title.pop_back();
  return printable(title);
}

}  // namespace wring
