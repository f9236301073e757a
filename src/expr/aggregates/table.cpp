#include "base/message.h"
#include "expr/aggregates/factories.h"

namespace wring {
namespace {

const AggregateInfo* find_aggregate(std::string_view name) {
  for (const AggregateInfo& info : aggregate_table()) {
    if (equal_ignoring_case(info.name, name)) return &info;
  }
  return nullptr;
}

void require_arguments(const ast::Expr& call, size_t count) {
  const AggregateInfo& info = *find_aggregate(call.text);
  if (call.arguments.size() != count) {
    throw ProgramError(call.span, "{} takes {}, not {}; write {}", info.name, plural(count, "argument"),
                       call.arguments.size(), info.syntax);
  }
  for (size_t i = 0; i < count; ++i) {
    const ast::Expr& argument = call.arguments[i];
    if (!argument.label.empty() && (i != 1 || argument.label != "p")) {
      throw ProgramError(argument.span, "{} has no option {}=; write {}", info.name,
                         printable(argument.label), info.syntax);
    }
  }
}

// Calls make(argument, default name, extra...).
template <auto Make, class... Extra>
AggregatePtr of_first_argument(const ast::Expr& call, const Scope& scope, Extra... extra) {
  const ast::Expr& tree = call.arguments.front();
  ExprPtr argument = compile(tree, scope);
  std::string name = find_aggregate(call.text)->name;
  if (tree.kind == ast::Expr::Kind::column) name += "_" + argument->info().name;
  return Make(std::move(argument), std::move(name), extra...);
}

template <auto Make, auto... Extra>
AggregatePtr unary(const ast::Expr& call, const Scope& scope) {
  require_arguments(call, 1);
  return of_first_argument<Make>(call, scope, Extra...);
}

AggregatePtr count(const ast::Expr& call, const Scope& scope) {
  return call.arguments.empty() ? make_record_count("count") : unary<make_count>(call, scope);
}

AggregatePtr median(const ast::Expr& call, const Scope& scope) {
  require_arguments(call, 1);
  return of_first_argument<make_quantile>(call, scope, Number::integer(5, 1));
}

AggregatePtr quantile(const ast::Expr& call, const Scope& scope) {
  require_arguments(call, 2);
  const ast::Expr& tree = call.arguments[1];
  Number fraction;
  if (tree.kind == ast::Expr::Kind::number || tree.kind == ast::Expr::Kind::parameter) {
    Arena padded;
    fraction = read_number(Field(padded.copy(tree.text)), '.');
  }
  if (fraction.kind != Number::Kind::small || fraction.scale > kWordDigits || fraction.low < 0 ||
      fraction.low > kPowersOfTen[fraction.scale]) {
    throw ProgramError(tree.span, "quantile needs a number from 0 to 1 with at most {} places, such as 0.95",
                       kWordDigits);
  }
  return of_first_argument<make_quantile>(call, scope, fraction);
}

constexpr AggregateInfo kAggregates[] = {
    {"count", "count([X])", "The number of records, or of those where X is not missing.", count},
    {"missing", "missing(X)", "The number of records where X is missing.", unary<make_missing>},
    {"distinct", "distinct(X)", "The number of different values, by bytes: 7 and 07 are two.",
     unary<make_distinct>},
    {"sum", "sum(X)", "The exact total, which keeps its decimal places. Missing if there are no values.",
     unary<make_sum>},
    {"mean", "mean(X)", "The average: the exact total over the count, rounded once.", unary<make_mean>},
    {"min", "min(X)", "The value that sorts first, as it was. Stops if X mixes numbers and text.",
     unary<make_extreme, End::lowest, Mixture::stops>},
    {"max", "max(X)", "The value that sorts last, as it was. Stops if X mixes numbers and text.",
     unary<make_extreme, End::highest, Mixture::stops>},
    {"first", "first(X)", "The earliest value that is not missing.", unary<make_positional, End::lowest>},
    {"last", "last(X)", "The latest value that is not missing.", unary<make_positional, End::highest>},
    {"var", "var(X)", "The sample variance (divided by n-1). Missing for fewer than two values.",
     unary<make_var>},
    {"std", "std(X)", "The sample standard deviation: the square root of var(X).", unary<make_std>},
    {"median", "median(X)", "The middle value, or the mean of the middle two.", median},
    {"quantile", "quantile(X, P)", "The exact quantile for P from 0 to 1, by SAS's definition 5.", quantile},
};

}  // namespace

std::span<const AggregateInfo> aggregate_table() { return kAggregates; }

AggregatePtr compile_aggregate(const ast::Expr& tree, const Scope& scope) {
  const AggregateInfo* info = tree.kind == ast::Expr::Kind::call ? find_aggregate(tree.text) : nullptr;
  return info != nullptr ? info->make(tree, scope) : nullptr;
}

}  // namespace wring
