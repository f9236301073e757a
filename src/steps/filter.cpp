// where and check.
#include "base/message.h"
#include "expr/expr.h"
#include "steps/across/extract.h"
#include "steps/in_parts.h"
#include "steps/parsers.h"

namespace wring {
namespace {

class Tester : public Operator {
 public:
  Tester(const Binding& binding, const ast::Expr& test, size_t hidden)
      : used_(binding.input.size()), test_(compile_test(test, {binding.input, used_})) {
    schema_ = without_hidden(binding.input, hidden);
  }

  Needs prune(const Needs& later) override {
    Needs needs{used_, true};
    needs.add(later.columns);
    return needs;
  }

  void consume(const Batch& input, Worker& worker) final {
    evaluate_in_parts(
        input, worker.arena,
        [&](const Batch& batch) -> const uint8_t* { return test_->test(batch, worker.arena); },
        [&](const Batch& batch, const uint8_t* passed) {
          act(batch.with_columns(batch.columns.first(schema_.size())), passed, worker);
        });
  }

 protected:
  // The batch is without the hidden columns.
  virtual void act(const Batch& batch, const uint8_t* passed, Worker& worker) = 0;

  std::vector<bool> used_;

 private:
  ExprPtr test_;
};

class Where final : public Tester {
 public:
  using Tester::Tester;

 private:
  void act(const Batch& batch, const uint8_t* passed, Worker& worker) override {
    route(batch, passed, worker);
  }
};

class Check final : public Tester {
 public:
  Check(const Binding& binding, const ast::Expr& test, size_t hidden) : Tester(binding, test, hidden) {}

 private:
  void act(const Batch& input, const uint8_t* passed, Worker& worker) override {
    Batch batch = input;
    const size_t row = std::find(passed, passed + batch.size, 0) - passed;
    if (row < batch.size) {
      cut_at(batch, RowError(row, "the check failed{}; use where ... else \"FILE\" to set such records aside",
                             values_at(batch, row, worker.arena)));
    }
    out_->consume(batch, worker);
  }

  std::string values_at(const Batch& batch, size_t row, Arena& arena) const {
    std::string text;
    for (size_t i = 0; i < schema_.size(); ++i) {
      if (!used_[i]) continue;
      text += fmt::format("{} {} is {}", text.empty() ? ":" : ",", printable(schema_[i].name),
                          show(batch.fields(i, arena)[row].view()));
    }
    return text;
  }
};

template <class Bound>
Step parse_test(Parser& parser) {
  Step step;
  ast::Expr test = parser.expression();
  if (parser.peek(",")) throw ProgramError(parser.next_span(), "join tests with and, or with or");
  extract_across_records(test, parse_by(parser), step.parts);
  step.bind = binder<Bound>(std::move(test), step.parts.size());
  return step;
}

}  // namespace

Step parse_where(Parser& parser, const Invocation& /*invocation*/) {
  Step step = parse_test<Where>(parser);
  step.else_path = parse_else(parser);
  return step;
}

Step parse_check(Parser& parser, const Invocation& /*invocation*/) { return parse_test<Check>(parser); }

}  // namespace wring
