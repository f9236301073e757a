

#include "base/message.h"
#include "data/decimal_marks.h"
#include "data/name_index.h"
#include "steps/parsers.h"

namespace wring {
namespace {

// The plan runs the second input after the first, so both only need their columns arranged.
class Append final : public Operator {
 public:
  explicit Append(const Binding& binding)
      : input_width_(binding.input.size()), other_(*this, binding.other.size()) {
    schema_ = binding.input;
    const NameIndex first(binding.input);
    const NameIndex second(binding.other);
    for (size_t i = 0; i < binding.other.size(); ++i) {
      const ColumnInfo& column = binding.other[i];
      std::optional<size_t> match = first.find(column.name);
      if (match && second.find(binding.input[*match].name) != i) match.reset();
      if (!match) schema_.columns.push_back(column);
      other_.targets.push_back(match.value_or(schema_.size() - 1));
      reconcile(schema_.columns[other_.targets.back()], column);
    }
  }

  Needs prune(const Needs& later) override {
    later_ = later;
    Needs needs = later;
    needs.columns.resize(input_width_);
    return needs;
  }

  void consume(const Batch& batch, Worker& worker) override {
    out_->consume(batch.with_columns(batch.widened(schema_.size() - input_width_, worker.arena)), worker);
  }

  SecondInput* second_input() override { return &other_; }

 private:
  struct Other final : SecondInput {
    Other(Append& step, size_t width) : owner(step) { targets.reserve(width); }

    Needs needs() const override {
      Needs result{{}, owner.later_.places};
      for (const size_t target : targets) result.columns.push_back(owner.later_.columns[target]);
      return result;
    }
    void consume(const Batch& batch, Worker& worker) override {
      const std::span<Column> columns = make_columns(owner.schema_.size(), worker.arena);
      for (size_t i = 0; i < targets.size(); ++i) columns[targets[i]] = batch.columns[i];
      owner.out_->consume(batch.with_columns(columns), worker);
    }
    bool wants_more() const override { return owner.wants_more(); }

    Append& owner;
    std::vector<size_t> targets;
  };

  static void reconcile(ColumnInfo& column, const ColumnInfo& other) {
    if (!column.tagged && !other.tagged && column.decimal.mark != other.decimal.mark) {
      throw Error(
          "the two sides of append use different decimal marks for {}; read both with the same decimal=",
          printable(column.name));
    }
    widen_to_hold(column, other);
  }

  size_t input_width_;
  Other other_;
  Needs later_;
};

}  // namespace

Step parse_append(Parser& parser, const Invocation& /*invocation*/) {
  Step step{.second = Step::Second::after, .bind = binder<Append>()};
  parse_other(parser, step);
  return step;
}

}  // namespace wring
