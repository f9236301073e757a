// Binds a syntax tree to a schema, and works out once what is the same for every record.
#include <algorithm>

#include "base/message.h"
#include "data/character.h"
#include "expr/function.h"
#include "expr/makers.h"
#include "expr/unknown.h"
#include "lang/lexer.h"

namespace wring {
namespace {

using Kind = ast::Expr::Kind;
using Maker = ExprPtr (*)(const Call&);

constexpr std::pair<std::string_view, Maker> kOperators[] = {
    {"+", make_arithmetic},  {"*", make_arithmetic},  {"negate", make_negate}, {"and", make_and_or},
    {"or", make_and_or},     {"not", make_not},       {"in", make_in},         {"~", make_regex_search},
    {"==", make_comparison}, {"!=", make_comparison}, {"<", make_comparison},  {"<=", make_comparison},
    {">", make_comparison},  {">=", make_comparison}};

// Null if `call` is no operator, or only a function that is named like one.
Maker operator_maker(const ast::Expr& call) {
  const bool unary = call.text == "negate" || call.text == "not";
  if (unary ? call.arguments.size() != 1 : call.arguments.size() < 2) return nullptr;
  for (const auto& [name, maker] : kOperators) {
    if (name == call.text) return maker;
  }
  return nullptr;
}

class ColumnNode final : public ExprNode {
 public:
  ColumnNode(size_t index, ColumnInfo info, Type type)
      : ExprNode({type, std::move(info), std::vector{index}}), index_(index) {}
  Column column(const Batch& batch, Arena& /*arena*/) const override { return batch.columns[index_]; }

 private:
  size_t index_;
};

ExprPtr constant(const ast::Expr& tree, Type type, const Field& value, char mark = '.') {
  const ColumnInfo info{ast::describe(tree), {mark}, value.tag != Tag::text};
  return std::make_shared<Constant>(ExprNode::Traits{type, info}, value.view(), value.tag);
}

ExprPtr compile_literal(const ast::Expr& tree, const Schema& schema) {
  Arena arena;
  const Field given(arena.copy(tree.text));
  const Number number = read_number(given, '.');
  if (tree.kind == Kind::string) return constant(tree, Type::text, given);
  if (tree.kind == Kind::parameter)
    return constant(tree, Type::field, given, number.is_text() ? schema.decimal_mark : '.');
  if (number.is_text()) throw ProgramError(tree.span, "this number is too large");
  // A long id keeps all its digits, so that it compares exactly.
  const bool long_id = !number.is_decimal() && tree.text[0] != '0' &&
                       std::all_of(tree.text.begin(), tree.text.end(), is_digit);
  return constant(tree, Type::number,
                  long_id ? Field(given.view(), Tag::exact) : format_number(number, arena));
}

bool is_truth(const ast::Expr& tree) {
  return equal_ignoring_case(tree.text, "true") || equal_ignoring_case(tree.text, "false");
}

ExprPtr compile_column(const ast::Expr& tree, const Scope& scope, bool compared) {
  if (const auto index = scope.schema.find(tree.text)) {
    scope.used[*index] = true;
    return column_expr(*index, scope.schema[*index]);
  }
  if (!is_truth(tree)) throw_unknown_column(tree, scope.schema, compared);
  return constant(tree, Type::test, truth_field(equal_ignoring_case(tree.text, "true")));
}

bool has_parameter(const ast::Expr& tree) {
  return tree.kind == Kind::parameter ||
         std::any_of(tree.arguments.begin(), tree.arguments.end(), has_parameter);
}

[[gnu::noinline]] ExprPtr fold(ExprPtr expr, const Call& call) {
  const auto varies = [](const Argument& argument) { return argument.constant == nullptr; };
  if (std::any_of(call.arguments.begin(), call.arguments.end(), varies)) return expr;
  Arena arena;
  Batch one_record;
  one_record.size = 1;
  try {
    const Field value = *expr->fields(one_record, arena);
    const ExprNode::Traits traits = Argument(expr, {});
    return std::make_shared<Constant>(traits, value.view(), value.tag);
  } catch (const RowError& error) {
    // A parameter is data: a test may yet keep every record away from it.
    if (has_parameter(call.tree)) return expr;
    throw ProgramError(call.tree.span, "{}", error.what());
  }
}

// In SQL, "first name" is a column. Here it is text, and comparing it with a literal cannot be meant.
void refuse_quoted_column(const ast::Expr& comparison, const Schema& schema) {
  const ast::Expr& left = comparison.arguments[0];
  const Kind right = comparison.arguments[1].kind;
  if (left.kind != Kind::string || (right != Kind::string && right != Kind::number)) return;
  if (!schema.has_exactly(left.text)) return;
  throw ProgramError(left.span, "quotes make this a text; for the column, write {}",
                     printable(spell_name(left.text)));
}

[[gnu::noinline]] void add_option(Call& call, const ast::Expr& given, const FunctionInfo& function) {
  if (given.kind == Kind::call || given.kind == Kind::range) {
    throw ProgramError(given.span, "{}= takes a string in quotes", given.label);
  }
  for (const OptionInfo& option : function.options()) {
    if (!equal_ignoring_case(given.label, option.name)) continue;
    if (call.options.find(option.name) != nullptr)
      throw ProgramError(given.span, "{}= is given twice", option.name);
    call.options.given.emplace_back(ast::Name{option.name, given.span}, ast::Text{given.text, given.span});
  }
}

[[gnu::noinline]] void add_columns(Call& call, const ast::Expr& list) {
  for (const size_t index : resolve_columns({list}, call.scope.schema)) {
    const ast::Expr column{Kind::column, call.scope.schema[index].name, list.span};
    call.arguments.emplace_back(compile(column, call.scope), list.span);
  }
}

[[noreturn]] void throw_single_equals(const ast::Expr& argument) {
  throw ProgramError(argument.span, "unexpected =; write == to compare");
}

ExprPtr compile_node(const ast::Expr& tree, const Scope& scope, bool compared);

ExprPtr compile_call(const ast::Expr& tree, const Scope& scope) {
  Maker maker = operator_maker(tree);
  const FunctionInfo* function = maker == nullptr ? find_function(tree.text) : nullptr;
  if (function != nullptr) maker = function->make;
  if (maker == nullptr) throw_unknown_function(tree);
  if (function != nullptr) check_arguments(tree, *function);
  const bool compares = maker == make_comparison || maker == make_in || maker == make_regex_search;
  if (compares) refuse_quoted_column(tree, scope.schema);
  const bool takes_lists =
      function != nullptr && function->most_arguments == kAnyNumber && function->least_arguments == 1;

  Call call{tree, scope};
  for (const ast::Expr& argument : tree.arguments) {
    const bool later = call.size() > 0;
    if (!argument.label.empty()) {
      if (function == nullptr) throw_single_equals(argument);
      add_option(call, argument, *function);
    } else if ((takes_lists || (maker == make_in && later)) && names_several_columns(argument)) {
      add_columns(call, argument);
    } else {
      const bool may_be_text = later && (compares || function != nullptr);
      call.arguments.emplace_back(compile_node(argument, scope, may_be_text), argument.span);
    }
  }
  return fold(maker(call), call);
}

ExprPtr compile_node(const ast::Expr& tree, const Scope& scope, bool compared) {
  if (scope.intercept) {
    if (ExprPtr supplied = scope.intercept(tree)) return supplied;
  }
  if (names_several_columns(tree)) {
    throw ProgramError(tree.span,
                       "one value is needed here; several columns fit only a column list, an aggregate, or a "
                       "function of any number of values such as concat");
  }
  if (tree.kind == Kind::call) return compile_call(tree, scope);
  return tree.kind == Kind::column ? compile_column(tree, scope, compared)
                                   : compile_literal(tree, scope.schema);
}

}  // namespace

void check_arguments(const ast::Expr& call, const FunctionInfo& function) {
  size_t count = 0;
  for (const ast::Expr& argument : call.arguments) {
    if (argument.label.empty()) {
      ++count;
      continue;
    }
    if (function.options == nullptr) {
      throw ProgramError(argument.span,
                         "unexpected =; write == to compare, and give arguments without names: {}",
                         function.syntax);
    }
    std::vector<std::string> names;
    for (const OptionInfo& option : function.options()) names.emplace_back(option.name);
    if (std::none_of(names.begin(), names.end(),
                     [&](const auto& name) { return equal_ignoring_case(name, argument.label); })) {
      throw ProgramError(argument.span, "{}() has no option named {}{}", function.name, argument.label,
                         suggest(argument.label, names));
    }
  }
  const size_t least = function.least_arguments;
  const size_t most = function.most_arguments;
  if (count >= least && count <= most) return;
  const std::string wanted =
      most == kAnyNumber ? "at least " + plural(least, "argument")
      : most == least    ? plural(least, "argument")
                         : fmt::format("{} {} {} arguments", least, most == least + 1 ? "or" : "to", most);
  throw ProgramError(call.span, "{}() takes {}, not {}: {}", function.name, wanted, count, function.syntax);
}

ExprPtr compile(const ast::Expr& tree, const Scope& scope) { return compile_node(tree, scope, false); }

ExprPtr compile_test(const ast::Expr& tree, const Scope& scope) {
  return as_test(Argument(compile(tree, scope), tree.span)).expr;
}

ExprPtr column_expr(size_t index, ColumnInfo info, Type type) {
  return std::make_shared<ColumnNode>(index, std::move(info), type);
}

}  // namespace wring
