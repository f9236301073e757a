// Expressions, bound to a schema and evaluated a batch at a time. They are immutable, so workers share them.
// Results live in the arena. A bad value throws RowError, whose text names the column, the value and the
// cure.
#pragma once

#include <functional>
#include <memory>

#include "data/batch.h"
#include "data/schema.h"
#include "lang/ast.h"

namespace wring {

enum class Type {
  field,   // Text that is read as a number where one is needed.
  text,    // A string literal or text(): always compared and sorted by bytes.
  number,  // Computed.
  test,
};

class Expr {
 public:
  virtual ~Expr() = default;

  virtual Type type() const = 0;
  // The values in whichever form is cheapest; a plain column stays lazy.
  virtual Column column(const Batch& batch, Arena& arena) const = 0;
  // Never Kind::text: a non-number throws.
  virtual const Number* numbers(const Batch& batch, Arena& arena) const;
  // 1 or 0 for each record.
  virtual const uint8_t* test(const Batch& batch, Arena& arena) const;
  const Field* fields(const Batch& batch, Arena& arena) const {
    return fields_of(column(batch, arena), batch.size, arena);
  }

  // Describes a column that holds the results. Its name is what messages call this expression.
  virtual ColumnInfo info() const = 0;
};

using ExprPtr = std::shared_ptr<const Expr>;

struct Scope {
  const Schema& schema;
  // Marks the columns that expressions read. As long as the schema.
  std::vector<bool>& used;
  // Sees every node first, so that a step can supply aggregates or functions across records. Null declines.
  std::function<ExprPtr(const ast::Expr&)> intercept = {};
};

ExprPtr compile(const ast::Expr& tree, const Scope& scope);
// As compile(), where true or false is needed.
ExprPtr compile_test(const ast::Expr& tree, const Scope& scope);
// The batch's column `index`, for an intercept whose step adds it.
ExprPtr column_expr(size_t index, ColumnInfo info, Type type = Type::field);

// Column indices in the order named. A column named twice appears once.
std::vector<size_t> resolve_columns(const ast::ColumnList& list, const Schema& schema);
// True for a range or a call of cols().
bool names_several_columns(const ast::Expr& tree);

// Checks shared with steps. Each throws the RowError of the first offending field.
void require_utf8(const Field* fields, size_t count, const ColumnInfo& column);
// For a field that is no number under its column's mark: throws if it is one under a contradicting mark.
void check_decimal_mark(const Field& field, size_t row, const ColumnInfo& column);
// Throws the RowError of the first field that contradicts the column's inferred mark, or leaves it in doubt.
void require_clear_mark(const Field* fields, size_t count, const ColumnInfo& column);

}  // namespace wring
