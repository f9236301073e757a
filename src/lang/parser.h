// A program is split into statements and steps here; each step then reads its own arguments through a Parser.
// No word is reserved: a word is a keyword only where a step asks for it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/ast.h"
#include "lang/lexer.h"
#include "lang/options.h"

namespace wring {

// A cursor over one step's tokens. Every failure is a ProgramError that says what was expected.
class Parser {
 public:
  Parser(std::vector<Token> tokens, const Parameters& parameters);

  Span span() const;       // The whole step.
  Span next_span() const;  // The next token, or the step's end.
  bool at_end() const;
  void expect_end() const;
  size_t remaining() const;  // Tokens.

  // `spelling` is a symbol, or a bare word in any letter case.
  bool peek(std::string_view spelling, size_t ahead = 0) const;
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);

  // `what` completes "expected ...".
  ast::Name name(std::string_view what);
  bool at_text() const;
  ast::Text text(std::string_view what);
  // A string for the shell, in which ${NAME} is left as it is.
  ast::Text command();
  bool at_count() const;
  uint64_t count(std::string_view what);

  ast::Expr expression();
  ast::ColumnList column_list();
  // NAME = EXPR, ...
  std::vector<ast::Assignment> assignments(bool names_optional = false);
  // All that remains. An unknown or repeated name is an error.
  Options options(std::span<const OptionInfo> known);

  // Throws "expected WHAT", or better advice if what comes next is a well-known mistake.
  [[noreturn]] void fail(std::string_view what) const;

 private:
  // From the loosest to the tightest.
  enum class Level { disjunction, conjunction, negation, comparison, sum, product, sign };

  bool at(Token::Kind kind, size_t ahead = 0) const;
  bool at_name(size_t ahead = 0) const;
  bool at_negation() const;
  const char* operator_of(Level level) const;
  Span since(uint32_t begin) const;
  ast::Expr binary(Level level);
  ast::Expr comparison();
  ast::Expr prefixed(const char* name, Level operand);
  ast::Expr operand();
  ast::Expr column_or_range();
  void arguments(ast::Expr& call);
  void descend();
  ast::Text option_value(const ast::Name& option);

  std::vector<Token> tokens_;
  const Parameters* parameters_;
  size_t next_ = 0;
  size_t depth_ = 0;
};

struct Statement {
  std::optional<ast::Name> view;
  std::vector<Parser> steps;  // Each stands at the step's name, or at the name of the view that starts it.
};

std::vector<Statement> parse_program(std::string_view text, const Parameters& parameters);

// The message, then the program's line with carets under the error. `origin` is a script's path, or empty.
std::string render(const ProgramError& error, std::string_view text, std::string_view origin);

}  // namespace wring
