#include "steps/across/extract.h"

#include "base/message.h"
#include "steps/across/lookahead.h"
#include "steps/across/running.h"

namespace wring {
namespace {

class NamedScan final : public KeyedScan {
 public:
  NamedScan(const Binding& binding, const ast::ColumnList& keys, const MakeFunction& make,
            const std::string& name)
      : KeyedScan(binding, keys, make) {
    schema_.columns.back().name = name;
  }
};

class Extractor {
 public:
  Extractor(const ast::ColumnList& keys, std::vector<Step>& parts) : keys_(keys), parts_(parts) {}

  void visit(ast::Expr& tree) {
    for (ast::Expr& argument : tree.arguments) visit(argument);
    if (tree.kind != ast::Expr::Kind::call) return;
    const size_t before = parts_.size();
    add_steps(tree);
    if (parts_.size() > before) tree = latest_column(tree.span);
  }

 private:
  void add_steps(const ast::Expr& call) {
    const auto is = [&](std::string_view name, size_t fewest, size_t most) {
      // A wrong number of arguments is left for the expression compiler to explain.
      return equal_ignoring_case(call.text, name) && call.arguments.size() >= fewest &&
             call.arguments.size() <= most;
    };
    const auto of_value = [&](auto make) {
      scan(call, keys_,
           [make, value = call.arguments[0]](const Scope& scope) { return make(compile(value, scope)); });
    };
    if (is("row_number", 0, 0)) scan(call, keys_, [](const Scope& /*scope*/) { return make_row_number(); });
    if (is("is_first", 0, 0)) scan(call, keys_, [](const Scope& /*scope*/) { return make_is_first(); });
    if (is("lag", 1, 2))
      of_value([n = distance(call)](ExprPtr value) { return make_lag(std::move(value), n); });
    if (is("fill", 1, 1)) of_value(make_fill);
    if (is("cumsum", 1, 1)) of_value(make_cumsum);
    if (is("cummin", 1, 1))
      of_value([](ExprPtr value) { return make_cumulative_extreme(std::move(value), false); });
    if (is("cummax", 1, 1))
      of_value([](ExprPtr value) { return make_cumulative_extreme(std::move(value), true); });
    if (is("is_last", 0, 0)) look_ahead(call, std::nullopt);
    if (is("lead", 1, 2)) look_ahead(call, call.arguments[0]);
  }

  static uint64_t distance(const ast::Expr& call) {
    if (call.arguments.size() < 2) return 1;
    const ast::Expr& given = call.arguments[1];
    const bool is_constant =
        given.kind == ast::Expr::Kind::number || given.kind == ast::Expr::Kind::parameter;
    const bool is_count =
        given.text.size() < 10 && given.text.find_first_not_of("0123456789") == std::string::npos;
    const uint64_t count = is_constant && is_count && !given.text.empty() ? std::stoull(given.text) : 0;
    if (count == 0)
      throw ProgramError(given.span, "the distance of {} must be a whole number from 1", call.text);
    return count;
  }

  // Messages may show a hidden column's name, so it reads like the call. The invisible ending keeps it
  // unique.
  std::string hidden_name(const ast::Expr& call) const {
    const bool of_column = !call.arguments.empty() && call.arguments[0].kind == ast::Expr::Kind::column;
    return fmt::format("{}({}){:{}}", call.text, of_column ? call.arguments[0].text : "", "",
                       parts_.size() + 1);
  }

  ast::Expr latest_column(Span span) const { return {ast::Expr::Kind::column, parts_.back().label, span}; }

  void scan(const ast::Expr& call, const ast::ColumnList& keys, const KeyedScan::MakeFunction& make) {
    const std::string name = hidden_name(call);
    parts_.push_back(
        {.holds_data = true,
         .stays_local = keys.empty() ? "without by, each record depends on all before it" : nullptr,
         .label = name,
         .bind = [keys, make, name](const Binding& binding) -> std::unique_ptr<Operator> {
           return std::make_unique<NamedScan>(binding, keys, make, name);
         }});
  }

  void look_ahead(const ast::Expr& call, const std::optional<ast::Expr>& value) {
    if (!keys_.empty()) {
      scan({.text = "row_number", .span = call.span}, {}, [keys = keys_](const Scope& scope) {
        resolve_columns(keys, scope.schema);  // Now, so that no message offers a hidden column.
        return make_row_number();
      });
      scan({.text = "keys_together", .span = call.span}, keys_,
           [number = latest_column(call.span), caller = call.text, keys = keys_](const Scope& scope) {
             const size_t key = resolve_columns(keys, scope.schema).at(0);
             scope.used[key] = true;
             return make_together_check(compile(number, scope), caller, column_expr(key, scope.schema[key]));
           });
    }
    const std::string name = hidden_name(call);
    parts_.push_back(lookahead_step(name, value, distance(call), keys_));
    parts_.back().label = name;
  }

  const ast::ColumnList& keys_;
  std::vector<Step>& parts_;
};

}  // namespace

void extract_across_records(ast::Expr& tree, const ast::ColumnList& keys, std::vector<Step>& parts) {
  Extractor(keys, parts).visit(tree);
}

}  // namespace wring
