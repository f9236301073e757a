// Cuts a program into tokens. Comments and spaces are dropped; line ends stay, as they end statements.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lang/ast.h"

namespace wring {

struct Token {
  enum class Kind : uint8_t {
    word,
    quoted_name,  // text: what stands between the backticks.
    number,
    string,      // text: what stands between the quotes, with escapes and parameters still in it.
    raw_string,  // text: the value.
    parameter,   // text: the name, without its $.
    symbol,      // Also any character that the language has no use for, so that the parser can advise.
    line_end,
  };
  Kind kind = Kind::symbol;
  std::string text;
  Span span;

  bool is_symbol(std::string_view spelling) const { return kind == Kind::symbol && text == spelling; }
};

// Throws ProgramError for an unclosed string or a typographic quote.
std::vector<Token> tokenize(std::string_view text);

// The value of a string, raw string or parameter token. With no `parameters`, ${NAME} stays as it is.
ast::Text text_of(const Token& token, const Parameters* parameters);

// `name` as a program would have to spell it: in backticks unless it is a bare word.
std::string spell_name(std::string_view name);

}  // namespace wring
