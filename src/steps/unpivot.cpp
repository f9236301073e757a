#include <numeric>

#include "data/decimal_marks.h"
#include "expr/expr.h"
#include "steps/in_parts.h"
#include "steps/parsers.h"

namespace wring {
namespace {

class Unpivot final : public Operator {
 public:
  Unpivot(const Binding& binding, const ast::ColumnList& list)
      : input_width_(binding.input.size()),
        melted_(resolve_columns(list, binding.input)),
        kept_(binding.input.others(melted_)) {
    const Schema& input = binding.input;
    schema_ = input.emptied();
    for (const size_t index : kept_) schema_.columns.push_back(input[index]);
    const auto as_read = std::ranges::find_if(melted_, [&](size_t index) { return !input[index].tagged; });
    ColumnInfo value = input[as_read != melted_.end() ? *as_read : melted_.at(0)];
    for (const size_t index : melted_) {
      names_.emplace_back(name_text_.copy(input[index].name));
      if (!input[index].tagged) widen_to_hold(value, input[index]);
    }
    value.tagged = std::ranges::any_of(melted_, [&](size_t index) { return input[index].tagged; });
    schema_.columns.push_back({schema_.unused_name("name", "_2")});
    value.name = schema_.unused_name("value", "_2");
    schema_.columns.push_back(value);
  }

  Needs prune(const Needs& later) override {
    Needs needs{std::vector<bool>(input_width_), later.places};
    for (size_t i = 0; i < kept_.size(); ++i) needs.columns[kept_[i]] = later.columns[i];
    needs.add(melted_);
    std::ranges::copy_if(kept_, std::back_inserter(repeated_),
                         [&](size_t column) { return needs.columns[column]; });
    return needs;
  }

  // A few records at a time, as each is repeated for every column.
  void consume(const Batch& batch, Worker& worker) override {
    const size_t step = std::max<size_t>(batch.size / melted_.size(), 1);
    size_t begin = 0;
    do {
      const Arena::Scope scope(worker.arena);
      const size_t end = std::min(begin + step, batch.size);
      const Batch part = batch.slice(begin, end, worker.arena);
      pass_on(end < batch.size ? continued(part) : part, worker);
      begin = end;
    } while (begin < batch.size);
  }

 private:
  void pass_on(const Batch& batch, Worker& worker) const {
    Arena& arena = worker.arena;
    const std::span sizes(arena.array<size_t>(batch.size), batch.size);
    std::ranges::fill(sizes, 0);
    for (const size_t column : repeated_) {
      const Field* fields = batch.fields(column, arena);
      for (size_t i = 0; i < batch.size; ++i) sizes[i] += fields[i].size;
    }
    const size_t repeats = melted_.size();
    const size_t total = std::accumulate(sizes.begin(), sizes.end(), size_t{0}) * repeats;
    in_parts_by_size(
        melt(batch, arena), total, arena, [&](size_t row) { return sizes[row / repeats]; },
        [&](const Batch& part) { out_->consume(part, worker); });
  }

  Batch melt(const Batch& batch, Arena& arena) const {
    const size_t repeats = melted_.size();
    const size_t count = batch.size * repeats;
    auto* rows = arena.array<uint32_t>(count);
    auto* names = arena.array<Field>(count);
    auto* values = arena.array<Field>(count);
    for (size_t c = 0; c < repeats; ++c) {
      const Field* fields = batch.fields(melted_[c], arena);
      for (size_t i = 0, at = c; i < batch.size; ++i, at += repeats) {
        rows[at] = static_cast<uint32_t>(i);
        names[at] = names_[c];
        values[at] = fields[i];
      }
    }
    const Batch repeated = batch.project(kept_, arena).select(rows, count, arena);
    const std::span<Column> columns = repeated.widened(2, arena);
    columns[kept_.size()] = Column::of(names);
    columns.back() = Column::of(values);
    return repeated.with_columns(columns);
  }

  size_t input_width_;
  std::vector<size_t> melted_;
  std::vector<size_t> kept_;
  std::vector<size_t> repeated_;  // Those of them that are needed.
  Arena name_text_;
  std::vector<Field> names_;
};

}  // namespace

Step parse_unpivot(Parser& parser, const Invocation& /*invocation*/) {
  return {.bind = binder<Unpivot>(parser.column_list())};
}

}  // namespace wring
