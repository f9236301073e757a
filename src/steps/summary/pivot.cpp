// A summary by the keys and the pivot column gives the cells in order. They are held until all the new
// columns are known, and then each key's cells become one record.
#include <map>

#include "base/message.h"
#include "base/plan_memory.h"
#include "exec/held_rows.h"
#include "exec/key_table.h"
#include "exec/ordinal.h"
#include "exec/turnstile.h"
#include "steps/parsers.h"
#include "steps/summary/summary.h"

namespace wring {
namespace {

class Spread final : public Operator {
 public:
  explicit Spread(const Binding& binding)
      : input_(binding.input), name_column_(input_.size() - 2), cells_(binding.memory) {
    for (size_t i = 0; i < name_column_; ++i) keys_.push_back(i);
  }

  Needs prune(const Needs& /*later*/) override {
    Needs needs{Needs::all(input_).columns};
    cells_.set_columns(input_, needs);
    return needs;
  }

  void consume(const Batch& batch, Worker& worker) override {
    if (worker.report_fault(batch)) return;
    Arena& arena = worker.arena;
    const HashedKey* names = hash_keys(batch.fields(name_column_, arena), batch.size, arena);
    {
      const std::lock_guard lock(mutex_);
      names_.insert(names, batch.size, arena.array<uint32_t>(batch.size));
      if (names_.size() + keys_.size() > kMaxColumns) {
        throw Error("{} has too many different values: a pivot makes at most {} columns",
                    printable(input_[name_column_].name), kMaxColumns);
      }
      for (size_t known = name_count_; known < names_.size(); ++known)
        name_bytes_ += names_.key(known).size();
      name_count_ = names_.size();
      require_room(name_bytes_, "header");
    }
    cells_.add(batch, nullptr, OrdinalKeys(ordinals_.count(batch, worker)).fields(batch.size, arena), worker);
  }

  void settle_schema() override {
    constexpr size_t kBytesPerColumnAndWorker = 140;
    charge_columns(names_.size(), kBytesPerColumnAndWorker * worker_count());
    std::map<std::string, size_t> ids_in_order;
    Buffer key;
    for (size_t id = 0; id < names_.size(); ++id) {
      const Field name(names_.key(id));
      ValueKind kind{};
      char* const begin = key.prepare(2 * max_key_size(name.size));
      ids_in_order[{begin, encode_group_value(begin, name, input_[name_column_].decimal.mark, kind)}] = id;
    }
    Schema keys = input_;
    keys.columns.resize(keys_.size());
    schema_ = keys;
    column_of_.resize(names_.size());
    for (const auto& [order, id] : ids_in_order) {
      column_of_[id] = schema_.size();
      schema_.columns.push_back(input_.columns.back());
      schema_.columns.back().name = column_name(names_.key(id), keys);
    }
  }

  void finish(Driver& driver) override {
    cells_.sorter().drain(driver, *out_, [this](const SortedMorsel& morsel, Worker& worker) {
      cells_.decode(morsel, worker,
                    [&](const Batch& cells, auto /*entries*/) { spread(cells, morsel.final, worker); });
    });
  }

  std::string explain() const override {
    return "holds the cells; later steps are bound once its columns are known";
  }

 private:
  // Either is copied a few times on its way out.
  static void require_room(size_t bytes, const char* what) {
    if (bytes > kMaxRecordSize) throw Error("the pivot makes a {} longer than the limit of 256M", what);
    if (bytes > Reservation::limit() / 2)
      throw Error("the pivot makes a {} that does not fit; raise --memory", what);
  }

  // The value itself, unless it is missing or a key's name.
  std::string column_name(std::string_view value, const Schema& keys) const {
    Arena arena;
    const auto is_other_value = [&](const std::string& name) {
      const Field field(arena.copy(name));
      uint32_t id = 0;
      names_.find(hash_keys(&field, 1, arena), 1, &id);
      return name != value && id != KeyTable::kAbsent;
    };
    std::string name(value.empty() ? "missing" : value);
    while (keys.has_exactly(name) || is_other_value(name)) name += "_2";
    return name;
  }

  void spread(const Batch& cells, bool final_morsel, Worker& worker) {
    constexpr size_t kMostFieldsInBatch = 1 << 16;
    Arena& arena = worker.arena;
    const std::span<const Field*> key_fields = key_columns(cells, keys_, '.', arena);
    const Field* keys = combine_keys(key_fields, cells.size, arena);
    const Field* values = cells.fields(name_column_ + 1, arena);
    auto* ids = arena.array<uint32_t>(cells.size);
    names_.find(hash_keys(cells.fields(name_column_, arena), cells.size, arena), cells.size, ids);

    const size_t width = schema_.size();
    const size_t capacity = std::min(cells.size, kMostFieldsInBatch / std::max<size_t>(width, 1)) + 2;
    auto* fields = arena.array<Field>(capacity * width);
    const std::span<Column> columns = make_columns(width, arena);
    for (size_t c = 0; c < width; ++c) columns[c] = Column::of(fields + c * capacity);
    Batch records = emptied(cells).with_columns(columns);
    const auto end_record = [&] {
      for (size_t c = 0; c < width; ++c)
        fields[c * capacity + records.size] = std::exchange(record_[c], Field());
      ++records.size;
      record_bytes_ = 0;
    };

    in_order(turnstile_, cells, [&] {
      for (Field& field : record_) field.data = arena.copy(field.view()).data();
      for (size_t i = 0; i < cells.size; ++i) {
        if (!record_.empty() && keys[i].view() != record_key_) end_record();
        if (records.size + 1 == capacity) {
          out_->consume(continued(records), worker);
          records.size = 0;
        }
        record_.resize(width);
        record_key_ = keys[i].view();
        for (size_t k = 0; k < keys_.size(); ++k) record_[k] = key_fields[k][i];
        record_[column_of_[ids[i]]] = values[i];
        require_room(record_bytes_ += values[i].size, "record");
      }
      if (final_morsel && cells.last && !record_.empty()) end_record();
      record_text_.clear();
      for (Field& field : record_) field.data = record_text_.copy(field.view()).data();
    });

    out_->consume(records, worker);
  }

  Schema input_;
  size_t name_column_;
  std::vector<size_t> keys_;
  OrdinalCounter ordinals_;
  HeldRows cells_;
  std::mutex mutex_;
  KeyTable names_;
  size_t name_count_ = 0;
  size_t name_bytes_ = 0;
  std::vector<size_t> column_of_;

  // The record being filled, which may go on in the next batch.
  Turnstile turnstile_;
  std::vector<Field> record_;
  std::string record_key_;
  size_t record_bytes_ = 0;
  Arena record_text_;
};

}  // namespace

Step parse_pivot(Parser& parser, const Invocation& /*invocation*/) {
  const ast::Name column = parser.name("the column whose values name the new columns");
  if (!parser.accept("using")) parser.fail("using, as in pivot month using sum(amount) by key");
  const ast::Expr cell = parser.expression();
  const ast::ColumnList keys = parse_by(parser);
  ast::ColumnList all_keys = keys;
  all_keys.push_back({ast::Expr::Kind::column, column.text, column.span});

  Step cells = summary_step(all_keys, Subtotals::none, [=](SummaryOutputs& outputs) {
    const Schema& input = outputs.input();
    if (resolve_columns(all_keys, input).size() == resolve_columns(keys, input).size()) {
      throw ProgramError(column.span, "{} cannot both name the new columns and be a key",
                         printable(column.text));
    }
    if (!cell.arguments.empty() && names_several_columns(cell.arguments[0])) {
      throw ProgramError(cell.span, "a pivot fills its cells from one column; unpivot the columns first");
    }
    outputs.add({{input.unused_name("cell", "_"), cell.span}, cell});
  });
  cells.label = "summarise the cells";
  return {.flow = Step::Flow::blocking,
          .holds_data = true,
          .late_schema = true,
          .stays_local = "its columns depend on all the data",
          .parts = {std::move(cells)},
          .bind = binder<Spread>()};
}

}  // namespace wring
