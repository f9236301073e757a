#include "filters/scrub.h"

#include <numeric>

#include "expr/scrub_fields.h"
#include "steps/in_parts.h"
#include "steps/parsers.h"

namespace wring {
namespace {

class Scrub final : public Operator {
 public:
  Scrub(const Binding& binding, const ast::ColumnList& columns, std::shared_ptr<const Scrubber> scrubber)
      : scrubber_(std::move(scrubber)), columns_(resolve_columns(columns, binding.input)) {
    schema_ = binding.input;
    if (columns.empty()) {
      columns_.resize(schema_.size());
      std::iota(columns_.begin(), columns_.end(), 0);
    }
  }

  Needs prune(const Needs& later) override {
    std::erase_if(columns_, [&](size_t column) { return !later.columns[column]; });
    return later;
  }

  void consume(const Batch& input, Worker& worker) override {
    evaluate_in_parts(
        input, worker.arena, [&](const Batch& batch) { return scrubbed_columns(batch, worker.arena); },
        [&](const Batch& batch, std::span<Column> columns) {
          out_->consume(batch.with_columns(columns), worker);
        });
  }

 private:
  std::span<Column> scrubbed_columns(const Batch& batch, Arena& arena) const {
    const std::span<Column> columns = batch.widened(0, arena);
    for (const size_t column : columns_) {
      // A column with nothing to scrub stays lazy, and so can still be copied raw.
      const Field* fields = batch.fields(column, arena);
      const Field* scrubbed = scrub_fields(*scrubber_, fields, batch.size, arena);
      if (scrubbed != fields) columns[column] = Column::of(scrubbed);
    }
    return columns;
  }

  std::shared_ptr<const Scrubber> scrubber_;
  std::vector<size_t> columns_;
};

}  // namespace

Step parse_scrub(Parser& parser, const Invocation& /*invocation*/) {
  const ast::ColumnList columns =
      parser.at_end() || parser.peek("=", 1) ? ast::ColumnList() : parser.column_list();
  const Options options = parser.options(scrub_options());
  return {.bind = binder<Scrub>(columns, make_scrubber(options, parser.span()))};
}

}  // namespace wring
