#include "base/resident.h"
#include "exec/held_fault.h"
#include "exec/key_table.h"
#include "exec/sorting_operator.h"
#include "exec/turnstile.h"
#include "steps/join/hash_join.h"
#include "steps/join/sorted_join.h"
#include "steps/parsers.h"

namespace wring {
namespace {

constexpr JoinKind kKinds[] = {
    {"inner", true, false, false, true}, {"left", true, true, false, true},
    {"right", true, false, true, true},  {"full", true, true, true, true},
    {"semi", true, false, false, false}, {"anti", false, true, false, false},
};

struct KeyPair {
  ast::Name left;
  ast::Name right;
};

std::vector<size_t> find_keys(const std::vector<KeyPair>& keys, ast::Name KeyPair::*side,
                              const Schema& schema) {
  std::vector<size_t> indices;
  for (const KeyPair& key : keys) {
    try {
      indices.push_back(schema.index_of((key.*side).text, (key.*side).span));
    } catch (const ProgramError& error) {
      throw ProgramError(error.span, "the join's {} side has {}", side == &KeyPair::left ? "left" : "right",
                         error.what());
    }
  }
  return indices;
}

// Starts as a hash join, and becomes a sorted one if the right side outgrows its memory.
class Join final : public SortingOperator {
 public:
  Join(const Binding& binding, const JoinKind* kind, const std::vector<KeyPair>& keys)
      : kind_(*kind),
        distributed_(binding.distributed),
        pairing_(binding.input, binding.other, find_keys(keys, &KeyPair::left, binding.input),
                 find_keys(keys, &KeyPair::right, binding.other), kind->adds_columns, kind->keeps_lone_right),
        hash_limit_(binding.memory),
        sorted_(kind_, pairing_, binding.memory) {
    schema_ = pairing_.schema();
    if (!binding.distributed) hashed_.emplace(kind_, pairing_);
  }

  Needs prune(const Needs& later) override { return pairing_.prune(later); }
  SecondInput* second_input() override { return &right_; }
  bool wants_more() const override { return !left_fault_.has_come() && Operator::wants_more(); }

  void consume(const Batch& input, Worker& worker) override {
    Batch left = input;
    const Ordinal first = left_ordinals_.count(left, worker);
    const Field* keys = on_valid_prefix(left, [&] { return pairing_.left_keys(left, worker.arena); });
    if (hashed_) {
      matched_ += hashed_->probe(left, keys, *out_, worker);
    } else if (!distributed_ || !worker.report_fault(left)) {
      sorted_.add_left(left_fault_.admit(left), keys, first, worker);
    }
  }

  std::vector<Stage> stages() override {
    if (hashed_) return {};
    return {
        {&sorted_.by_key(), [this](Driver& driver) { matched_ = sorted_.match(driver); }},
        {&sorted_.by_order(), [this](Driver& driver) { sorted_.emit(driver, *out_, left_fault_.get()); }}};
  }

  void finish(Driver& driver) override {
    if (hashed_ && kind_.keeps_lone_right) hashed_->emit_lone_right(driver, *out_);
    SortingOperator::finish(driver);
    hashed_.reset();
  }

  std::string explain() const override {
    return "indexes the other side in input order, then looks up in parallel; sorts both sides if that does "
           "not fit";
  }
  StepStats stats() const override {
    StepStats result = SortingOperator::stats();
    result.matched = matched_;
    return result;
  }

 private:
  struct Right final : SecondInput {
    explicit Right(Join& owner) : join(owner) {}
    Needs needs() const override { return join.pairing_.right_needs(); }
    void consume(const Batch& batch, Worker& worker) override { join.consume_right(batch, worker); }
    bool wants_more() const override { return join.wants_more(); }

    Join& join;
  };

  bool hash_fits(const RightRows& added) {
    const size_t bytes = hashed_->right().memory_with(added);
    // Sorting both sides takes more memory than this, unless it may spill.
    return bytes <= hash_limit_ ||
           (bytes != SIZE_MAX && settings().max_tmp == 0 && !memory_is_full(bytes / 2));
  }

  void give_up_hashing(Worker& worker) {
    // Numbered as if all came in the very first morsel, they stay ahead of later records.
    Ordinal moved;
    hashed_->right().dismantle([&](const RightRows& row) {
      sorted_.add_right(row, moved, worker);
      ++moved.row;
    });
    hashed_.reset();
    sorted_.take_whole_share();
  }

  void consume_right(const Batch& input, Worker& worker) {
    Arena& arena = worker.arena;
    Batch right = input;
    const Ordinal first = right_ordinals_.count(right, worker);
    const Field* keys = on_valid_prefix(right, [&] { return pairing_.right_keys(right, arena); });
    worker.report_fault(right);
    RightRows rows{right.size, keys, pairing_.right_lines(right, arena), nullptr, nullptr};
    if (kind_.keeps_lone_right) {
      auto* places = arena.array<Place>(right.size);
      for (size_t i = 0; i < right.size; ++i) places[i] = right.place(i);
      rows.places = places;
      rows.stand_ins = pairing_.stand_ins(right, arena);
    }
    const HashedKey* hashes = hash_keys(keys, right.size, arena);

    bool was_hashed = false;
    in_order(turnstile_, right, [&] {
      if (hashed_ && !hash_fits(rows)) give_up_hashing(worker);
      was_hashed = hashed_.has_value();
      if (was_hashed) hashed_->right().add(rows, hashes);
    });
    if (!was_hashed) sorted_.add_right(rows, first, worker);
  }

  const JoinKind& kind_;
  bool distributed_;
  Pairing pairing_;
  Right right_{*this};
  size_t hash_limit_;
  Turnstile turnstile_;
  std::optional<HashJoin> hashed_;
  SortedJoin sorted_;
  HeldFault left_fault_;
  OrdinalCounter left_ordinals_;
  OrdinalCounter right_ordinals_;
  std::atomic<uint64_t> matched_ = 0;
};

const JoinKind* parse_kind(Parser& parser) {
  // In `join left on k`, left is a view; in `join left on on k`, on is.
  const bool names_view = parser.peek("on", 1) && !(parser.peek("on", 2) && parser.remaining() > 3);
  for (const JoinKind& kind : kKinds) {
    if (!names_view && parser.accept(kind.name)) return &kind;
  }
  if (!names_view && parser.peek("outer"))
    throw ProgramError(parser.next_span(), "write join left, join right or join full");
  return &kKinds[0];
}

}  // namespace

Step parse_join(Parser& parser, const Invocation& /*invocation*/) {
  Step step{.holds_data = true, .second = Step::Second::before};
  const JoinKind* kind = parse_kind(parser);
  parse_other(parser, step);
  if (!parser.accept("on"))
    throw ProgramError(parser.next_span(), "expected on, as in join \"other.csv\" on key");
  std::vector<KeyPair> keys;
  do {
    const ast::Name left = parser.name("a key column");
    keys.push_back({left, parser.accept("=") || parser.accept("==")
                              ? parser.name("the other side's key column")
                              : left});
  } while (parser.accept(","));
  if (parser.peek("and")) throw ProgramError(parser.next_span(), "separate a join's keys with commas");
  step.bind = binder<Join>(kind, std::move(keys));
  return step;
}

}  // namespace wring
