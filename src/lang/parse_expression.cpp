#include "base/settings.h"
#include "lang/advice.h"
#include "lang/parser.h"

namespace wring {
namespace {

using Kind = ast::Expr::Kind;

[[noreturn]] void throw_too_deep(Span span) {
  throw ProgramError(span, "expressions nest more than {} deep; compute a part first, with add",
                     kMaxExpressionDepth);
}

// Brackets are counted while parsing; operators between them deepen the tree too.
void check_height(const ast::Expr& tree, size_t depth) {
  if (depth > kMaxExpressionDepth + 1) throw_too_deep(tree.span);
  for (const ast::Expr& argument : tree.arguments) check_height(argument, depth + 1);
}

// Makes `tree` the first argument of a call.
[[gnu::noinline]] void wrap(ast::Expr& tree, const char* name) {
  ast::Expr call{Kind::call, name, tree.span};
  call.arguments.push_back(std::move(tree));
  tree = std::move(call);
}

}  // namespace

ast::Expr Parser::expression() {
  ast::Expr tree = binary(Level::disjunction);
  check_height(tree, 0);
  return tree;
}

void Parser::descend() {
  if (++depth_ > kMaxExpressionDepth) throw_too_deep(next_span());
}

// The next token, if it is an infix operator of this level.
const char* Parser::operator_of(Level level) const {
  static constexpr std::pair<Level, const char*> kOperators[] = {
      {Level::disjunction, "or"}, {Level::conjunction, "and"}, {Level::comparison, "=="},
      {Level::comparison, "!="},  {Level::comparison, "<"},    {Level::comparison, "<="},
      {Level::comparison, ">"},   {Level::comparison, ">="},   {Level::comparison, "~"},
      {Level::sum, "+"},          {Level::sum, "-"},           {Level::product, "*"},
      {Level::product, "/"},      {Level::product, "%"}};
  for (const auto& [its_level, spelling] : kOperators) {
    if (its_level == level && peek(spelling)) return spelling;
  }
  return nullptr;
}

// `not` is a column's name unless a value follows it.
bool Parser::at_negation() const {
  if (!peek("not") || remaining() == 1) return false;
  if (at(Token::Kind::symbol, 1)) return peek("(", 1) || peek("-", 1) || peek("+", 1);
  if (peek("in", 1)) return !peek("(", 2);
  const bool infix = peek("and", 1) || peek("or", 1) || peek("by", 1) || peek("else", 1);
  return !infix || remaining() == 2 || (at(Token::Kind::symbol, 2) && !peek("(", 2));
}

ast::Expr Parser::binary(Level level) {
  if (level == Level::negation) return at_negation() ? prefixed("not", level) : comparison();
  if (level == Level::sign) return peek("-") || peek("+") ? prefixed("negate", level) : operand();
  const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
  const uint32_t begin = next_span().begin;
  ast::Expr tree = binary(tighter);
  const char* spelling = operator_of(level);
  if (spelling != nullptr) wrap(tree, level == Level::sum ? "+" : level == Level::product ? "*" : spelling);
  for (; spelling != nullptr; spelling = operator_of(level)) {
    ++next_;
    tree.arguments.push_back(binary(tighter));
    if (level >= Level::sum) tree.arguments.back().joined_by = spelling[0];
    tree.span = since(begin);
  }
  return tree;
}

ast::Expr Parser::comparison() {
  const uint32_t begin = next_span().begin;
  ast::Expr tree = binary(Level::sum);
  const bool negated = peek("not") && peek("in", 1) && accept("not");
  if (accept("in")) {
    wrap(tree, "in");
    if (!peek("(")) fail("a list in round brackets");
    arguments(tree);
    if (tree.arguments.size() == 1) throw ProgramError(since(begin), "in needs at least one value");
  } else if (const char* spelling = operator_of(Level::comparison)) {
    ++next_;
    wrap(tree, spelling);
    tree.arguments.push_back(binary(Level::sum));
  } else {
    return tree;
  }
  tree.span = since(begin);
  if (negated) wrap(tree, "not");
  if (operator_of(Level::comparison) != nullptr) {
    throw ProgramError(next_span(), "comparisons do not chain; write a < b and b < c");
  }
  return tree;
}

ast::Expr Parser::prefixed(const char* name, Level operand) {
  const Token& sign = tokens_[next_++];
  descend();
  ast::Expr tree = binary(operand);
  --depth_;
  if (sign.is_symbol("+")) return tree;
  if (sign.is_symbol("-") && tree.kind == Kind::number && tree.text[0] != '-') {
    tree.text.insert(tree.text.begin(), '-');
  } else {
    wrap(tree, name);
  }
  tree.span = since(sign.span.begin);
  return tree;
}

ast::Expr Parser::operand() {
  const Span start = next_span();
  if (accept("(")) {
    descend();
    ast::Expr tree = binary(Level::disjunction);
    --depth_;
    expect(")");
    return tree;
  }
  if (at_text()) {
    const Kind kind = at(Token::Kind::parameter) ? Kind::parameter : Kind::string;
    return {kind, text("a value").value, start};
  }
  if (at(Token::Kind::number) && !peek("..", 1)) {
    refuse_bare_date(tokens_, next_);
    return {Kind::number, tokens_[next_++].text, start};
  }
  if (at(Token::Kind::word) && peek("(", 1)) {
    ast::Expr call{Kind::call, tokens_[next_++].text, start};
    for (char& c : call.text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
    arguments(call);
    call.span = since(start.begin);
    return call;
  }
  if (!at_name()) fail("a value");
  return column_or_range();
}

ast::Expr Parser::column_or_range() {
  const auto column = [this] {
    ast::Name given = name("a column name");
    return ast::Expr{Kind::column, std::move(given.text), given.span};
  };
  ast::Expr tree = column();
  if (!accept("..")) return tree;
  wrap(tree, "");
  tree.kind = Kind::range;
  tree.arguments.push_back(column());
  tree.span = since(tree.span.begin);
  return tree;
}

void Parser::arguments(ast::Expr& call) {
  expect("(");
  descend();
  while (!accept(")")) {
    const Token* label = nullptr;
    if (at(Token::Kind::word) && peek("=", 1)) {
      label = &tokens_[next_];
      next_ += 2;
    }
    call.arguments.push_back(binary(Level::disjunction));
    if (label != nullptr) {
      call.arguments.back().label = label->text;
      call.arguments.back().span = since(label->span.begin);
    }
    if (!accept(",") && !peek(")")) fail(", or )");
  }
  --depth_;
}

}  // namespace wring
