// lead and is_last stream: only the records at a batch's end that still lack an answer are kept for the next.
#include "steps/across/lookahead.h"

#include <deque>

#include "steps/across/running.h"
#include "steps/parsers.h"

namespace wring {
namespace {

class Lookahead final : public Operator {
 public:
  Lookahead(const Binding& binding, const std::string& name, const std::optional<ast::Expr>& value,
            uint64_t distance, const ast::ColumnList& keys)
      : input_(binding.input),
        keys_(resolve_columns(keys, input_)),
        used_(input_.size()),
        value_(value ? compile(*value, {input_, used_}) : nullptr),
        distance_(distance),
        no_successor_(value ? Field() : truth(true)),
        memory_(binding.memory) {
    schema_ = input_;
    schema_.columns.push_back(value_ ? value_->info() : ColumnInfo{.name = name, .tagged = true});
    schema_.columns.back().name = name;
  }

  Needs prune(const Needs& later) override {
    codec_ = RowCodec(input_, later.columns);
    Needs needs{used_, true};
    needs.add(later.columns);
    needs.add(keys_);
    return needs;
  }

  void consume(const Batch& input, Worker& worker) override {
    Arena& arena = worker.arena;
    Batch batch = input;
    const Field* values =
        on_valid_prefix(batch, [&] { return value_ ? value_->fields(batch, arena) : nullptr; });
    const Field* keys =
        combine_keys(key_columns(batch, keys_, schema_.decimal_mark, arena), batch.size, arena);
    const auto value_at = [&](size_t row) { return values != nullptr ? values[row] : truth(false); };

    auto* results = arena.array<Field>(batch.size);
    size_t first_run_end = batch.size;
    size_t last_run_begin = 0;
    for (size_t end = batch.size, row = end; row-- > 0;) {
      results[row] = end - row > distance_ ? value_at(row + distance_) : no_successor_;
      if (row > 0 && keys[row - 1].view() != keys[row].view())
        last_run_begin = std::max(last_run_begin, first_run_end = end = row);
    }
    const size_t answered =
        std::max<size_t>(last_run_begin, batch.size - std::min<uint64_t>(distance_, batch.size));
    const Batch unanswered = batch.slice(answered, batch.size, arena);
    const Field* lines = codec_.encode(unanswered, arena);

    Batch earlier;
    in_order(turnstile_, batch, [&] {
      const size_t continuing = batch.size > 0 && keys[0].view() == waiting_key_ ? first_run_end : 0;
      const size_t waiting = waiting_.size();
      const size_t reached = waiting + continuing - std::min<uint64_t>(distance_, waiting + continuing);
      earlier =
          release(continuing < batch.size ? waiting : std::min(waiting, reached), batch, worker,
                  [&](size_t i) { return i < reached ? value_at(i + distance_ - waiting) : no_successor_; });
      if (batch.size > 0) waiting_key_ = keys[batch.size - 1].view();
      for (size_t i = 0; i < unanswered.size; ++i) keep(lines[i].view(), unanswered.place(i));
    });
    if (earlier.size > 0) out_->consume(continued(earlier), worker);
    const std::span<Column> columns = batch.widened(1, arena);
    columns.back() = Column::of(results);
    out_->consume(batch.with_columns(columns).slice(0, answered, arena), worker);
  }

  void finish(Driver& driver) override {
    driver.pump(1, *out_, [this](size_t /*index*/, const Batch& frame, Worker& worker) {
      out_->consume(release(waiting_.size(), frame, worker, [this](size_t /*i*/) { return no_successor_; }),
                    worker);
    });
  }

  std::string explain() const override { return "parallel; a block's last records wait for the next block"; }

 private:
  struct Waiting {
    std::string line;
    Place place;
  };

  void keep(std::string_view line, Place place) {
    waiting_.push_back({std::string(line), place});
    waiting_bytes_ += line.size() + sizeof(Waiting);
    if (waiting_.size() > 1 && waiting_bytes_ > memory_ / 2 + kMiB) {
      throw Error("the {} records that lead looks across do not fit in memory; raise --memory", distance_);
    }
  }

  // The first `count` waiting records, each with its result.
  template <class Result>
  Batch release(size_t count, const Batch& frame, Worker& worker, const Result& result) {
    Arena& arena = worker.arena;
    auto* lines = arena.array<Field>(count);
    auto* results = arena.array<Field>(count);
    auto* places = arena.array<Place>(count);
    for (size_t i = 0; i < count; ++i, waiting_.pop_front()) {
      lines[i] = Field(arena.copy(waiting_.front().line));
      places[i] = waiting_.front().place;
      results[i] = result(i);
      waiting_bytes_ -= lines[i].size + sizeof(Waiting);
    }
    const std::span<Column> columns = make_columns(schema_.size(), arena);
    homes_[worker].clear();
    codec_.decode(lines, count, columns, homes_[worker]);
    columns.back() = Column::of(results);
    Batch batch = emptied(frame).with_columns(columns);
    batch.size = count;
    batch.places = places;
    return batch;
  }

  Schema input_;
  std::vector<size_t> keys_;
  std::vector<bool> used_;
  ExprPtr value_;
  uint64_t distance_;
  Field no_successor_;
  size_t memory_;
  RowCodec codec_;
  PerWorker<Arena> homes_;

  Turnstile turnstile_;
  std::deque<Waiting> waiting_;
  std::string waiting_key_;
  size_t waiting_bytes_ = 0;
};

}  // namespace

Step lookahead_step(std::string name, std::optional<ast::Expr> value, uint64_t distance,
                    ast::ColumnList keys) {
  return {.holds_data = true,
          .stays_local = "it looks at the next records",
          .bind = binder<Lookahead>(std::move(name), std::move(value), distance, std::move(keys))};
}

}  // namespace wring
