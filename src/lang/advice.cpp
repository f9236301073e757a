#include "lang/advice.h"

#include <algorithm>

#include "base/message.h"
#include "base/translation.h"
#include "data/character.h"

namespace wring {
namespace {

constexpr Translation kHabits[] = {
    {" = === eq ", "write == to compare"},
    {" && & ", "write and"},
    {" || ", "write or between tests, and concat(a, b) to join texts"},
    {" ! ", "write not"},
    {" <> ^= ne ", "write !="},
    {" => ge ", "write >="},
    {" =< le ", "write <="},
    {" gt ", "write >"},
    {" lt ", "write <"},
    {" =~ rlike regexp matches ", "write x ~ \"regex\""},
    {" !~ ", "write not x ~ \"regex\""},
    {" ** ^ ", "write pow(x, y)"},
    {" mod ", "write x % y"},
    {" then ", "steps are joined by |; for a choice, write if(test, a, b)"},
    {" ? when ", "write if(test, a, b), or case(test1, a, test2, b, otherwise)"},
    {" is ", "write is_missing(x) or not is_missing(x) for a missing value, and == to compare"},
    {" like ilike ", "write starts_with(x, \"a\"), ends_with(x, \"a\"), contains(x, \"a\") or x ~ \"regex\""},
    {" contains ", "write contains(x, \"text\")"},
    {" between ", "write x >= low and x <= high"},
    {" as ", "the new name comes first, as in NAME = VALUE"},
    {" asc ascending descending ", "sort is ascending unless desc follows the key"},
    {" group ", "write by KEYS, without group"},
    {" [ { ", "lists go in round brackets, and names with odd characters in `backticks`"},
};

bool is_word(const Token& token, std::string_view word) {
  return token.kind == Token::Kind::word && equal_ignoring_case(token.text, word);
}

bool is_bare(const Token& token) {
  return token.kind == Token::Kind::word || token.kind == Token::Kind::number;
}

Span span_of(std::span<const Token> tokens) { return {tokens.front().span.begin, tokens.back().span.end}; }

bool touches(const Token& left, const Token& right) { return left.span.end == right.span.begin; }

void advise_on_habit(const Token& token) {
  if (token.kind != Token::Kind::word && token.kind != Token::Kind::symbol) return;
  if (const char* advice = translate(token.text, kHabits))
    throw ProgramError(token.span, "unexpected {}; {}", token.text, advice);
}

// Where a path may stand: after read and the like, or after another path and a comma.
bool expects_path(std::span<const Token> tokens, size_t next) {
  if (next == 0) return false;
  const Token& before = tokens[next - 1];
  if (before.is_symbol(",")) return is_word(tokens[0], "read");
  return is_word(before, "else") || (next == 1 && (is_word(before, "read") || is_word(before, "write")));
}

void advise_on_path(std::span<const Token> tokens, size_t next) {
  const auto run = tokens.subspan(next, unspaced_end(tokens, next) - next);
  if (run.empty() || !expects_path(tokens, next)) return;
  const std::string path = joined(run);
  if (path.find('=') != std::string::npos || path == ",") return;
  throw ProgramError(span_of(run), "a path goes in quotes: {}", show(path));
}

void advise_on_name(std::span<const Token> tokens, size_t next) {
  const Token& before = tokens[next - 1];
  if (next < 2 || !is_bare(before)) return;
  if (next == 2 && is_word(before, "by")) {
    throw ProgramError(before.span, "{} takes no by; remove it", tokens[0].text);
  }
  if (is_word(before, "distinct"))
    throw ProgramError(before.span, "write distinct(x) to count different values");
  if (is_word(before, "case")) advise_on_habit(tokens[next]);
  size_t end = next;
  std::string name = before.text;
  while (end < tokens.size() && !is_word(tokens[end], "by") && !is_word(tokens[end], "desc")) {
    const Token& token = tokens[end];
    const bool glued = touches(tokens[end - 1], token);
    const bool odd_symbol = token.kind == Token::Kind::symbol && token.text.find_first_of(",()=<>") != 0;
    if (!is_bare(token) && !(glued && odd_symbol)) break;
    name += (glued ? "" : " ") + token.text;
    ++end;
  }
  if (end == next) return;
  const Span span = span_of(tokens.subspan(next - 1, end - next + 1));
  if (name.find('*') != std::string::npos)
    throw ProgramError(span, "write cols({}) for a pattern", show(name));
  throw ProgramError(span, "unexpected {}; {}a name with spaces or symbols goes in backticks: {}",
                     printable(tokens[next].text),
                     touches(before, tokens[next]) ? "" : "a , or | is missing, or ",
                     printable(spell_name(name.substr(0, 60))));
}

}  // namespace

size_t unspaced_end(std::span<const Token> tokens, size_t first) {
  size_t end = first;
  while (end < tokens.size() && (is_bare(tokens[end]) || tokens[end].kind == Token::Kind::symbol) &&
         (end == first || touches(tokens[end - 1], tokens[end]))) {
    ++end;
  }
  return end > first + 1 && tokens[end - 1].is_symbol(",") ? end - 1 : end;
}

std::string joined(std::span<const Token> tokens) {
  std::string result;
  for (const Token& token : tokens) result += token.text;
  return result;
}

void advise(std::span<const Token> tokens, size_t next) {
  if (next == 0 || next >= tokens.size()) return;
  const Token& token = tokens[next];
  advise_on_path(tokens, next);
  if (token.is_symbol("*") && tokens[next - 1].is_symbol("(")) {
    throw ProgramError(token.span,
                       "unexpected *; write count() to count records, or cols(\"*\") for every column");
  }
  if (token.is_symbol("*") && next == 1) {
    throw ProgramError(token.span, "unexpected *; write cols(\"*\") for a pattern of column names");
  }
  advise_on_habit(is_word(token, "not") && next + 1 < tokens.size() ? tokens[next + 1] : token);
  advise_on_name(tokens, next);
}

void refuse_bare_date(std::span<const Token> tokens, size_t next) {
  constexpr size_t kTokens = 5;
  if (tokens.size() - next < kTokens) return;
  const auto run = tokens.subspan(next, kTokens);
  if (unspaced_end(run, 0) != kTokens) return;
  const std::string text = joined(run);
  std::string shape = text;
  std::replace_if(shape.begin(), shape.end(), is_digit, '9');
  std::replace(shape.begin(), shape.end(), '/', '-');
  if (run[1].text != run[3].text || (!shape.starts_with("9999-99-99") && shape != "99-99-9999")) return;
  throw ProgramError(span_of(run),
                     "a date goes in quotes, year first, as in \"{}\"; for arithmetic, add spaces",
                     text[4] == '-' ? text : "2024-01-31");
}

}  // namespace wring
