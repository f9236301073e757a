// The right side runs on threads of its own and fills a queue. The left's morsels, in turn, take from it as
// far as their keys reach.
#include "steps/join/merge_side.h"
#include "steps/join/pairing.h"
#include "steps/parsers.h"

namespace wring {
namespace {

class Merge final : public Operator {
 public:
  Merge(const Binding& binding, const ast::ColumnList& keys, Span span)
      : Merge(binding, resolve_columns(keys, binding.input), span) {}

  Needs prune(const Needs& later) override { return pairing_.prune(later); }
  SecondInput* second_input() override { return &right_; }
  std::string explain() const override {
    return "streams both sides at once; keys are encoded in parallel and paired in order";
  }
  StepStats stats() const override { return {.matched = matched_}; }

  void consume(const Batch& input, Worker& worker) override {
    Batch left = input;
    const MergeRow* rows = make_rows(left, false, worker.arena);
    Output output{left, worker};
    in_order(turnstile_, left, [&] {
      left_order_.check_continues(rows, left);
      output.held = {chunk_, partner_chunk_, current_chunk_};
      for (size_t i = 0; i < left.size && !fault_; ++i) take_left(rows[i], output);
      if (left.size > 0 && !fault_) keep_current();
      if (!fault_) fault_ = left.fault;
      output.frame.fault = fault_;
    });
    pairing_.send(output.pairs, output.frame, *out_, worker);
  }

  void finish(Driver& driver) override {
    driver.pump(1, *out_, [this](size_t /*index*/, const Batch& frame, Worker& worker) {
      Output output{frame, worker};
      output.held = {chunk_, partner_chunk_};
      if (wants_more()) catch_up(nullptr, output);
      output.frame.fault = fault_;
      pairing_.send(output.pairs, output.frame, *out_, worker);
    });
    queue_.close();
  }

 private:
  struct Right final : SecondInput {
    explicit Right(Merge& owner) : merge(owner) {}
    Needs needs() const override { return merge.pairing_.right_needs(); }
    void consume(const Batch& batch, Worker& worker) override { merge.consume_right(batch, worker); }
    bool wants_more() const override { return !merge.queue_.is_closed(); }
    void end() override { merge.queue_.close(); }
    Merge& merge;
  };

  struct Output {
    Batch frame;
    Worker& worker;
    Pairs pairs = {};
    std::vector<std::shared_ptr<const MergeChunk>> held = {};  // What the pairs point into.
  };

  static std::vector<size_t> same_names(const Schema& left, const std::vector<size_t>& keys,
                                        const Schema& right, Span span) {
    std::vector<size_t> indices;
    indices.reserve(keys.size());
    for (const size_t key : keys) indices.push_back(right.index_of(left[key].name, span));
    return indices;
  }

  Merge(const Binding& binding, const std::vector<size_t>& keys, Span span)
      : key_parts_(keys.size()),
        pairing_(binding.input, binding.other, keys, same_names(binding.input, keys, binding.other, span),
                 true, true),
        queue_(std::min(binding.memory / 2, 4 * kMiB)) {
    schema_ = pairing_.schema();
    for (const size_t key : keys) left_keys_.add(column_expr(key, binding.input[key]), false);
    for (const size_t key : same_names(binding.input, keys, binding.other, span)) {
      right_keys_.add(column_expr(key, binding.other[key]), false);
    }
  }

  const MergeRow* make_rows(Batch& batch, bool is_right, Arena& arena) {
    const auto [order_keys, keys] = on_valid_prefix(batch, [&] {
      return std::pair((is_right ? right_keys_ : left_keys_).encode(batch, nullptr, arena),
                       is_right ? pairing_.right_keys(batch, arena) : pairing_.left_keys(batch, arena));
    });
    const Field* lines = is_right ? pairing_.right_lines(batch, arena) : pairing_.left_lines(batch, arena);
    const Field* stand_ins = is_right ? pairing_.stand_ins(batch, arena) : nullptr;
    auto* rows = arena.array<MergeRow>(batch.size);
    for (size_t i = 0; i < batch.size; ++i) {
      rows[i] = {order_keys[i], keys[i], lines[i], is_right ? stand_ins[i] : Field(), batch.place(i)};
    }
    left_order_.check_within(rows, batch);
    return rows;
  }

  void consume_right(const Batch& input, Worker& worker) {
    Batch right = input;
    const MergeRow* rows = make_rows(right, true, worker.arena);
    const auto chunk = std::make_shared<MergeChunk>();
    chunk->rows.reserve(right.size);
    for (size_t i = 0; i < right.size; ++i) chunk->rows.push_back(rows[i].copied(chunk->text));
    in_order(right_turnstile_, right, [&] {
      right_order_.check_continues(rows, right);
      chunk->rows.resize(right.size);
      chunk->fault = right.fault;
      if (right.size > 0 || right.fault) queue_.push(chunk);
    });
  }

  // Null at the right's end, and at a fault in it.
  const MergeRow* peek_right(Output& output) {
    while (!right_ended_ && (chunk_ == nullptr || next_right_ == chunk_->rows.size())) {
      if (chunk_ != nullptr && chunk_->fault) fault_ = chunk_->fault;
      // A slow producer must not hold back the pairs so far, which may be all that is wanted.
      if (!fault_ && queue_.is_stalled())
        pairing_.send(output.pairs, continued(output.frame), *out_, output.worker);
      chunk_ = fault_ || !out_->wants_more() ? nullptr : queue_.pop();
      next_right_ = 0;
      right_ended_ = chunk_ == nullptr;
      output.held.push_back(chunk_);
    }
    return right_ended_ ? nullptr : &chunk_->rows[next_right_];
  }

  void emit(const Field& left, const Field& right, Place place, Output& output) {
    output.pairs.add(left, right, place);
    if (!output.pairs.full()) return;
    pairing_.send(output.pairs, continued(output.frame), *out_, output.worker);
    output.held = {chunk_, partner_chunk_, current_chunk_};
  }

  // Ends the current key, and passes the right's records up to `left`'s key, or else to the end.
  void catch_up(const MergeRow* left, Output& output) {
    for (const MergeRow* right = nullptr; out_->wants_more() && (right = peek_right(output)) != nullptr;
         ++next_right_) {
      if (left != nullptr && right->order_key.view() >= left->order_key.view()) break;
      const bool repeats_left = partner_ != nullptr && right->key.view() == partner_->key.view();
      if (partner_ != nullptr && !repeats_left) partner_ = nullptr;
      emit(repeats_left ? current_.line : right->stand_in, right->line, right->place, output);
    }
    partner_ = nullptr;
  }

  void take_left(const MergeRow& left, Output& output) {
    if (current_.order_key.view() != left.order_key.view()) catch_up(&left, output);
    const MergeRow* right = peek_right(output);
    if (fault_) return;
    current_ = left;
    if (right != nullptr && !left.key.missing() && right->order_key.view() == left.order_key.view()) {
      if (right->key.view() != left.key.view()) {
        fault_ = std::make_exception_ptr(
            Error("{}{}", place_prefix(left.place), ambiguous_keys(left, *right, key_parts_)));
        return;
      }
      partner_ = right;
      if (partner_chunk_ != chunk_) partner_chunk_ = chunk_;
      ++next_right_;
    }
    matched_ += partner_ != nullptr ? 1 : 0;
    emit(left.line, partner_ != nullptr ? partner_->line : pairing_.no_right(), left.place, output);
  }

  // The left's latest record may be repeated after its batch has gone.
  void keep_current() {
    const auto chunk = std::make_shared<MergeChunk>();
    current_ = current_.copied(chunk->text);
    current_chunk_ = chunk;
  }

  size_t key_parts_;
  Pairing pairing_;
  SortKeys left_keys_;
  SortKeys right_keys_;

  Right right_{*this};
  Turnstile right_turnstile_;
  OrderCheck right_order_{key_parts_};
  ChunkQueue queue_;

  Turnstile turnstile_;
  OrderCheck left_order_{key_parts_};
  std::shared_ptr<const MergeChunk> chunk_;
  size_t next_right_ = 0;
  bool right_ended_ = false;
  MergeRow current_;  // The left's latest record.
  std::shared_ptr<const MergeChunk> current_chunk_;
  const MergeRow* partner_ = nullptr;  // The right's latest record with the current key.
  std::shared_ptr<const MergeChunk> partner_chunk_;
  std::exception_ptr fault_;
  uint64_t matched_ = 0;
};

}  // namespace

Step parse_merge(Parser& parser, const Invocation& /*invocation*/) {
  Step step{
      .holds_data = true, .stays_local = "it pairs records by position", .second = Step::Second::beside};
  parse_other(parser, step);
  if (!parser.accept("by"))
    throw ProgramError(parser.next_span(), "expected by, as in merge \"other.csv\" by key");
  const Span span = parser.next_span();
  step.bind = binder<Merge>(parser.column_list(), span);
  return step;
}

}  // namespace wring
