// Recognises the habits of other languages, and other common slips, where a parse has failed.
#pragma once

#include <span>

#include "lang/lexer.h"

namespace wring {

// The end of the run of tokens from `first` that has no spaces, strings or parameters in it.
size_t unspaced_end(std::span<const Token> tokens, size_t first);
std::string joined(std::span<const Token> tokens);

// Throws a ProgramError that names the fix if the tokens at `next` are a known mistake.
void advise(std::span<const Token> tokens, size_t next);
// Throws if the tokens at `next` are a date without quotes, which would pass for arithmetic.
void refuse_bare_date(std::span<const Token> tokens, size_t next);

}  // namespace wring
