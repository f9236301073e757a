// Column lists: names, ranges and cols().
#include "base/message.h"
#include "expr/expr.h"
#include "expr/unknown.h"
#include "filters/utf8.h"

namespace wring {
namespace {

// * stands for any characters and ? for one.
bool matches(std::string_view pattern, std::string_view name, bool any_case) {
  std::string_view after_star;
  std::string_view retry;
  bool starred = false;
  while (!name.empty()) {
    const std::string_view have = name.substr(0, first_rune(name).size);
    const std::string_view want = pattern.substr(0, pattern.empty() ? 0 : first_rune(pattern).size);
    if (want == "*") {
      starred = true;
      after_star = pattern = pattern.substr(1);
      retry = name;
    } else if (want == "?" || want == have || (any_case && equal_ignoring_case(want, have))) {
      pattern.remove_prefix(want.size());
      name.remove_prefix(have.size());
    } else if (starred) {
      pattern = after_star;
      name = retry = retry.substr(first_rune(retry).size);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

size_t index_of(const ast::Expr& column, const Schema& schema) {
  if (const auto index = schema.find(column.text)) return *index;
  throw_unknown_column(column, schema);
}

// As with names, letter case is ignored only if nothing matches exactly.
void add_matches(const ast::Expr& pattern, const Schema& schema, std::vector<size_t>& out) {
  if (pattern.kind != ast::Expr::Kind::string && pattern.kind != ast::Expr::Kind::parameter) {
    throw ProgramError(pattern.span, "cols() takes patterns in quotes, as in cols(\"m*\")");
  }
  const size_t before = out.size();
  for (const bool any_case : {false, true}) {
    for (size_t i = 0; i < schema.size(); ++i) {
      if (matches(pattern.text, schema[i].name, any_case)) out.push_back(i);
    }
    if (out.size() > before) return;
  }
  throw ProgramError(pattern.span, "no column matches {}, where * is any text and ? any character{}",
                     show(pattern.text), suggest(pattern.text, schema.names()));
}

void add_range(const ast::Expr& range, const Schema& schema, std::vector<size_t>& out) {
  const size_t first = index_of(range.arguments[0], schema);
  const size_t last = index_of(range.arguments[1], schema);
  if (first > last) {
    const ast::Expr reversed{range.kind, "", range.span, {range.arguments[1], range.arguments[0]}};
    throw ProgramError(range.span, "this range runs backwards; write {}", printable(ast::describe(reversed)));
  }
  for (size_t i = first; i <= last; ++i) out.push_back(i);
}

}  // namespace

bool names_several_columns(const ast::Expr& tree) {
  return tree.kind == ast::Expr::Kind::range || (tree.kind == ast::Expr::Kind::call && tree.text == "cols");
}

std::vector<size_t> resolve_columns(const ast::ColumnList& list, const Schema& schema) {
  std::vector<size_t> result;
  std::vector<bool> seen(schema.size());
  for (const ast::Expr& item : list) {
    std::vector<size_t> named;
    if (item.kind == ast::Expr::Kind::column) {
      named.push_back(index_of(item, schema));
    } else if (item.kind == ast::Expr::Kind::range) {
      add_range(item, schema, named);
    } else if (names_several_columns(item) && !item.arguments.empty()) {
      for (const ast::Expr& pattern : item.arguments) add_matches(pattern, schema, named);
    } else {
      throw ProgramError(item.span, "expected a column's name, a range a..b or cols(\"PATTERN\")");
    }
    for (const size_t index : named) {
      if (!seen[index]) result.push_back(index);
      seen[index] = true;
    }
  }
  return result;
}

}  // namespace wring
