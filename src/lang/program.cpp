// Cuts a program's tokens into statements and steps.
#include "lang/parser.h"

#include <algorithm>

#include "base/message.h"
#include "base/plan_memory.h"

namespace wring {
namespace {

// Drops the line ends that do not end a statement: in brackets, after | or a comma, and before |.
std::vector<Token> join_lines(std::vector<Token> tokens) {
  std::vector<Token> result;
  std::vector<Span> open;
  for (Token& token : tokens) {
    if (token.is_symbol("(")) open.push_back(token.span);
    if (token.is_symbol(")")) {
      if (open.empty()) throw ProgramError(token.span, "this ) closes nothing; remove it, or add a (");
      open.pop_back();
    }
    if (!open.empty() && (token.is_symbol("|") || token.is_symbol(";"))) {
      throw ProgramError(open.back(), "this ( is not closed before the next {}; add a )", token.text);
    }
    const bool after_line_end = !result.empty() && result.back().kind == Token::Kind::line_end;
    if (token.kind == Token::Kind::line_end) {
      if (result.empty() || after_line_end || !open.empty()) continue;
      if (result.back().is_symbol("|") || result.back().is_symbol(",")) continue;
    }
    if (token.is_symbol("|") && after_line_end) result.pop_back();
    result.push_back(std::move(token));
  }
  if (!open.empty()) throw ProgramError(open.back(), "this ( is never closed; add a )");
  return result;
}

Statement parse_statement(std::span<Token> tokens, const Parameters& parameters) {
  Statement statement;
  const bool starts_with_view =
      tokens[0].kind == Token::Kind::word && equal_ignoring_case(tokens[0].text, "view");
  if (starts_with_view && tokens.size() > 1 && !tokens[1].is_symbol("|")) {
    const auto head = tokens.first(std::min<size_t>(tokens.size(), 3));
    Parser parser({head.begin(), head.end()}, parameters);
    parser.expect("view");
    statement.view = parser.name("the view's name");
    parser.expect("=");
    const bool continues = tokens.size() > 3 && tokens[3].is_symbol("|");
    if (tokens.size() == head.size()) parser.fail("a pipeline");
    tokens = tokens.subspan(head.size() + (continues && tokens.size() > 4 ? 1 : 0));
  }
  std::vector<Token> step;
  for (Token& token : tokens) {
    if (!token.is_symbol("|")) {
      step.push_back(std::move(token));
    } else if (step.empty()) {
      throw ProgramError(token.span, "expected a step before this |");
    } else {
      statement.steps.emplace_back(std::exchange(step, {}), parameters);
    }
  }
  if (step.empty()) throw ProgramError(tokens.back().span, "expected a step after this |");
  statement.steps.emplace_back(std::move(step), parameters);
  return statement;
}

void charge_for(std::span<const Token> tokens) {
  const auto is_literal = [](const Token& token) {
    return token.kind == Token::Kind::number || token.kind == Token::Kind::string ||
           token.kind == Token::Kind::raw_string;
  };
  const auto is_term = [](const Token& token) { return !token.is_symbol(","); };
  charge_program(std::ranges::count_if(tokens, is_term), std::ranges::count_if(tokens, is_literal));
}

}  // namespace

std::vector<Statement> parse_program(std::string_view text, const Parameters& parameters) {
  std::vector<Token> tokens = join_lines(tokenize(text));
  charge_for(tokens);
  std::vector<Statement> statements;
  size_t begin = 0;
  for (size_t i = 0; i <= tokens.size(); ++i) {
    const bool ends =
        i == tokens.size() || tokens[i].kind == Token::Kind::line_end || tokens[i].is_symbol(";");
    if (i > 0 && i < tokens.size() && tokens[i - 1].is_symbol("=") && tokens[i].is_symbol(";")) {
      throw ProgramError(tokens[i].span, "; ends a statement; as a value it goes in quotes: \";\"");
    }
    if (!ends) continue;
    if (i > begin)
      statements.push_back(parse_statement(std::span(tokens).subspan(begin, i - begin), parameters));
    begin = i + 1;
  }
  if (statements.empty()) throw ProgramError({}, "the program is empty; try 'head 5', or see wring help");
  return statements;
}

}  // namespace wring
