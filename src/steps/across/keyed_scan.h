// Walks the records in input order with a state for each key, and computes one value per record.
//
// States live in a hash table until it fills. From then on nothing is emitted at once: records of known keys
// are still computed, and the others wait in a sorter, by key, to be computed at the end, a key at a time. A
// second sorter puts all of them back in input order.
#pragma once

#include "exec/held_rows.h"
#include "exec/key_table.h"
#include "exec/ordinal.h"
#include "exec/sorting_operator.h"
#include "exec/turnstile.h"
#include "steps/step.h"

namespace wring {

// What a scan computes. Immutable.
class KeyedFunction {
 public:
  struct Input {
    const Field* fields = nullptr;
    const Number* numbers = nullptr;
  };
  struct Call {
    Input input;
    size_t count;
    char* const* states;  // Each record's, zeroed when its key is new.
    Field* fields;        // The results go here, or in `numbers` if the function is numeric.
    Number* numbers;
    Arena& arena;  // For results.
    Arena& heap;   // For states.
  };

  virtual ~KeyedFunction() = default;
  virtual size_t state_size() const = 0;
  virtual ColumnInfo info() const = 0;
  virtual bool is_numeric() const { return false; }
  // In parallel; may throw RowError.
  virtual Input prepare(const Batch& /*batch*/, Arena& /*arena*/) const { return {}; }
  // In order. After a RowError, the results before that row are valid.
  virtual void apply(const Call& call) const = 0;
};

class KeyedScan : public SortingOperator {
 public:
  using MakeFunction = std::function<std::unique_ptr<const KeyedFunction>(const Scope&)>;
  KeyedScan(const Binding& binding, const ast::ColumnList& keys, const MakeFunction& make);

  Needs prune(const Needs& later) override;
  bool wants_more() const override { return !has_fault_ && Operator::wants_more(); }
  void consume(const Batch& input, Worker& worker) final;
  std::vector<Stage> stages() final;
  std::string explain() const final;

 protected:
  // Only each key's first `records` will be delivered. The function must number them.
  void keep_first(uint64_t records);
  // 1 for the records whose value, the column at `width_`, is at most `limit`.
  const uint8_t* at_most(const Batch& batch, uint64_t limit, Arena& arena) const;
  // Takes the input's columns, and then the value.
  virtual void deliver(const Batch& batch, Worker& worker) { out_->consume(batch, worker); }

  size_t width_;

 private:
  void scan(Batch batch, KeyedFunction::Input prepared, Worker& worker);
  Batch compute(const Batch& batch, KeyedFunction::Input input, char* const* states, Arena& arena,
                Arena& heap) const;

  Batch compute_known(const Batch& batch, const HashedKey* keys, Batch& unknown, Arena& arena);
  void check_memory();
  Batch thinned(const Batch& batch, Arena& arena) const;
  void hold_waiting(const Batch& batch, Worker& worker);
  void hold_computed(const Batch& batch, Worker& worker);
  void compute_waiting(Driver& driver);
  void emit_computed(Driver& driver);

  std::vector<size_t> keys_;
  std::vector<bool> used_;
  std::unique_ptr<const KeyedFunction> function_;
  Schema with_value_;
  size_t table_limit_;
  bool distributed_;
  uint64_t kept_per_key_ = kUnlimited;
  OrdinalCounter ordinals_;

  Turnstile turnstile_;
  KeyTable table_;
  Arena heap_;
  bool table_is_full_;
  std::exception_ptr fault_;  // It follows the records that are held.
  std::atomic<bool> has_fault_ = false;

  HeldRows waiting_;
  HeldRows computed_;
};

}  // namespace wring
