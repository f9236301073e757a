// Aggregates. A group's states lie side by side in one zero-filled, 8-aligned row that the caller owns.
// States merge in any order to the same result, which is why threads, spills and clusters agree.
#pragma once

#include <compare>
#include <memory>
#include <span>

#include "base/buffer.h"
#include "base/saved.h"
#include "expr/expr.h"

namespace wring {

// A record's position in a step's input.
struct Ordinal {
  uint64_t sequence = 0;
  uint64_t row = 0;
  auto operator<=>(const Ordinal&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

// Where some of a batch's records stand in the input.
struct Origins {
  const Batch& batch;
  Ordinal first;  // Of the batch's first record.
  Rows rows;      // In rising order.

  Ordinal ordinal(size_t i) const { return {first.sequence, first.row + rows[i]}; }
  Place place(size_t i) const { return batch.place(rows[i]); }
};

// An aggregate's argument over one batch, in the forms that it needs.
struct AggregateInput {
  const Field* fields = nullptr;
  const Number* numbers = nullptr;
};

// The state of record i's group is at rows[i] + offset.
struct States {
  char* const* rows;
  size_t offset;
  size_t count;

  char* operator[](size_t i) const { return rows[i] + offset; }
};

struct FedValue {
  Field field;
  uint64_t records;
  bool is_new;  // Or else it has the bytes of the one before.
};

// Immutable. What a state cannot hold in place goes into `heap`, which outlives it.
class Aggregate {
 public:
  virtual ~Aggregate() = default;

  virtual size_t state_size() const = 0;  // A multiple of 8.
  virtual ColumnInfo info() const = 0;    // Named by default: count, sum_amount.
  virtual Type type() const = 0;

  // Evaluates the argument. Only this may throw RowError.
  virtual AggregateInput prepare(const Batch& batch, Arena& arena) const = 0;
  virtual void update(States states, const AggregateInput& input, const Origins& origins,
                      Arena& heap) const = 0;

  // Appends a compact form of the state that holds no pointers.
  virtual void save(const char* state, Buffer& out) const = 0;
  // Merges a saved state in, and returns the end of its bytes.
  virtual const char* merge(char* state, const char* saved, Arena& heap) const = 0;
  virtual Column finish(States states, Arena& arena) const = 0;

  // distinct() and the quantiles need every value. The caller keeps input.fields, and after all of a group's
  // merges feeds those that are not missing, in sort order.
  virtual bool needs_values() const { return false; }
  virtual void feed(char* /*state*/, const FedValue& /*value*/, Arena& /*heap*/) const {}

  // What it has found out across all groups. Once the input has ended, report_findings() may stop the run.
  virtual void save_findings(Saver& /*saver*/) const {}
  virtual void add_findings(Loader& /*loader*/) const {}
  virtual void report_findings() const {}
};

using AggregatePtr = std::shared_ptr<const Aggregate>;

struct AggregateInfo {
  const char* name;
  const char* syntax;
  const char* help;
  AggregatePtr (*make)(const ast::Expr& call, const Scope& scope);
};

std::span<const AggregateInfo> aggregate_table();
// Null if `tree` is no call of an aggregate.
AggregatePtr compile_aggregate(const ast::Expr& tree, const Scope& scope);

}  // namespace wring
