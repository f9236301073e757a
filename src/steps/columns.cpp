// keep, drop and rename: no record is touched.
#include <set>

#include "base/message.h"
#include "expr/expr.h"
#include "steps/parsers.h"

namespace wring {
namespace {

class Project final : public Operator {
 public:
  Project(const Schema& input, std::vector<size_t> picked)
      : input_width_(input.size()), picked_(std::move(picked)) {
    schema_ = input.emptied();
    for (const size_t index : picked_) schema_.columns.push_back(input[index]);
  }

  void rename(size_t index, const std::string& name) { schema_.columns[index].name = name; }

  Needs prune(const Needs& later) override {
    Needs needs{std::vector<bool>(input_width_), later.places};
    for (size_t i = 0; i < picked_.size(); ++i) needs.columns[picked_[i]] = later.columns[i];
    return needs;
  }

  void consume(const Batch& batch, Worker& worker) override {
    out_->consume(batch.project(picked_, worker.arena), worker);
  }

 private:
  size_t input_width_;
  std::vector<size_t> picked_;
};

std::unique_ptr<Operator> project(const Schema& input, std::vector<size_t> picked, Span span) {
  if (picked.empty()) throw ProgramError(span, "this leaves no columns");
  return std::make_unique<Project>(input, std::move(picked));
}

}  // namespace

Step parse_keep(Parser& parser, const Invocation& /*invocation*/) {
  return {.bind = [list = parser.column_list(), span = parser.span()](const Binding& binding) {
    return project(binding.input, resolve_columns(list, binding.input), span);
  }};
}

Step parse_drop(Parser& parser, const Invocation& /*invocation*/) {
  return {.bind = [list = parser.column_list(), span = parser.span()](const Binding& binding) {
    return project(binding.input, binding.input.others(resolve_columns(list, binding.input)), span);
  }};
}

Step parse_rename(Parser& parser, const Invocation& /*invocation*/) {
  std::vector<std::pair<ast::Name, ast::Name>> renames;
  do {
    ast::Name fresh = parser.name("the new name, as in rename new = old");
    if (!parser.accept("=")) throw ProgramError(parser.next_span(), "expected =, as in rename new = old");
    renames.emplace_back(std::move(fresh), parser.name("the column to rename"));
  } while (parser.accept(","));

  return {.bind = [renames](const Binding& binding) -> std::unique_ptr<Operator> {
    const Schema& input = binding.input;
    auto result = std::make_unique<Project>(input, input.others({}));
    std::set<size_t> renamed;
    for (const auto& [fresh, old] : renames) {
      if (!input.find(old.text) && input.find(fresh.text)) {
        throw ProgramError(old.span, "no column named {0}; the new name comes first: rename {0} = {1}",
                           printable(old.text), printable(fresh.text));
      }
      const size_t index = input.index_of(old.text, old.span);
      if (!renamed.insert(index).second)
        throw ProgramError(old.span, "{} is renamed twice", printable(old.text));
      result->rename(index, fresh.text);
    }
    const std::vector<std::string> all = result->schema().names();
    const std::multiset<std::string> names(all.begin(), all.end());
    for (const auto& [fresh, old] : renames) {
      if (names.count(fresh.text) > 1) {
        throw ProgramError(fresh.span, "there is already a column named {}; drop or rename it too",
                           printable(fresh.text));
      }
    }
    return result;
  }};
}

}  // namespace wring
