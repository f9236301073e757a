// The cursor, and the parts of a step that are not expressions.
#include "lang/parser.h"

#include <algorithm>
#include <charconv>

#include "base/message.h"
#include "lang/advice.h"

namespace wring {
namespace {

bool is_text(const Token& token) {
  return token.kind == Token::Kind::string || token.kind == Token::Kind::raw_string ||
         token.kind == Token::Kind::parameter;
}

std::string describe(const Token& token) {
  switch (token.kind) {
    case Token::Kind::string:
    case Token::Kind::raw_string: return "the string " + show(token.text);
    case Token::Kind::parameter: return "the parameter $" + printable(token.text);
    case Token::Kind::quoted_name: return '`' + printable(token.text) + '`';
    default: return printable(token.text.substr(0, 60));
  }
}

}  // namespace

Parser::Parser(std::vector<Token> tokens, const Parameters& parameters)
    : tokens_(std::move(tokens)), parameters_(&parameters) {}

Span Parser::span() const {
  return tokens_.empty() ? Span{} : Span{tokens_.front().span.begin, tokens_.back().span.end};
}

Span Parser::next_span() const { return at_end() ? Span{span().end, span().end} : tokens_[next_].span; }

Span Parser::since(uint32_t begin) const { return {begin, tokens_[next_ - 1].span.end}; }

bool Parser::at_end() const { return next_ == tokens_.size(); }

void Parser::expect_end() const {
  if (!at_end()) fail("| or the end of the line");
}

size_t Parser::remaining() const { return tokens_.size() - next_; }

void Parser::fail(std::string_view what) const {
  advise(tokens_, next_);
  if (!at_end()) throw ProgramError(next_span(), "expected {}, not {}", what, describe(tokens_[next_]));
  if (tokens_.empty()) throw ProgramError(next_span(), "expected {}", what);
  throw ProgramError(next_span(), "expected {} after {}", what, describe(tokens_.back()));
}

bool Parser::at(Token::Kind kind, size_t ahead) const {
  return ahead < remaining() && tokens_[next_ + ahead].kind == kind;
}

bool Parser::peek(std::string_view spelling, size_t ahead) const {
  if (at(Token::Kind::symbol, ahead)) return tokens_[next_ + ahead].text == spelling;
  if (!at(Token::Kind::word, ahead)) return false;
  const std::string& word = tokens_[next_ + ahead].text;
  return word.size() == spelling.size() && equal_ignoring_case(word, spelling);
}

bool Parser::accept(std::string_view spelling) {
  if (!peek(spelling)) return false;
  ++next_;
  return true;
}

void Parser::expect(std::string_view spelling) {
  if (!accept(spelling)) fail(spelling);
}

// Where only a name can stand, a number is one: columns are often called 2024.
bool Parser::at_name(size_t ahead) const {
  return at(Token::Kind::word, ahead) || at(Token::Kind::quoted_name, ahead) ||
         at(Token::Kind::number, ahead);
}

ast::Name Parser::name(std::string_view what) {
  if (at_text() && next_ > 0) {
    const std::string value = text_of(tokens_[next_], parameters_).value;
    if (at(Token::Kind::parameter)) {
      throw ProgramError(next_span(),
                         "expected {}; a parameter is a value, but in a list cols(${}) picks by it", what,
                         printable(tokens_[next_].text));
    }
    throw ProgramError(next_span(), "expected {}, not a string; write {}", what,
                       printable(spell_name(value)));
  }
  if (!at_name()) fail(what);
  const Token& token = tokens_[next_++];
  if (token.text.empty()) throw ProgramError(token.span, "a name cannot be empty");
  return {token.text, token.span};
}

bool Parser::at_text() const { return !at_end() && is_text(tokens_[next_]); }

ast::Text Parser::text(std::string_view what) {
  if (at_text()) return text_of(tokens_[next_++], parameters_);
  const auto run = std::span(tokens_).subspan(next_, unspaced_end(tokens_, next_) - next_);
  if (run.empty()) fail(what);
  throw ProgramError({run.front().span.begin, run.back().span.end}, "expected {}; write {}", what,
                     show(joined(run)));
}

ast::Text Parser::command() {
  if (at(Token::Kind::parameter)) {
    throw ProgramError(next_span(),
                       "a parameter is data, and cannot be a command; use ${{{}}} inside a string",
                       printable(tokens_[next_].text));
  }
  return at_text() ? text_of(tokens_[next_++], nullptr) : text("a command");
}

bool Parser::at_count() const { return at(Token::Kind::number) || at(Token::Kind::parameter); }

uint64_t Parser::count(std::string_view what) {
  if (!at_count()) fail(what);
  const ast::Text given = text_of(tokens_[next_++], parameters_);
  const char* end = given.value.data() + given.value.size();
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(given.value.data(), end, value);
  if (error == std::errc() && stop == end) return value;
  throw ProgramError(given.span, "expected {}, but {} is {}", what, show(given.value),
                     error == std::errc::result_out_of_range ? "too large" : "not a whole number from 0");
}

ast::ColumnList Parser::column_list() {
  ast::ColumnList list;
  do {
    list.push_back(peek("cols") && peek("(", 1) ? operand() : column_or_range());
    if (peek("(")) {
      throw ProgramError(list.back().span,
                         "only column names can stand here; compute the value first, with add");
    }
  } while (accept(","));
  return list;
}

std::vector<ast::Assignment> Parser::assignments(bool names_optional) {
  std::vector<ast::Assignment> result;
  do {
    ast::Name target{"", next_span()};
    if (!names_optional || peek("=", 1)) {
      target = name("NAME = VALUE");
      if (!accept("=")) fail("NAME = VALUE, with =");
    }
    result.push_back({std::move(target), expression()});
  } while (accept(","));
  return result;
}

// A bare value runs to the next space, so that windows-1252 and invalid,cntrl need no quotes.
ast::Text Parser::option_value(const ast::Name& option) {
  if (at_text()) return text("a value");
  size_t end = unspaced_end(tokens_, next_);
  for (size_t i = next_; i < end; ++i) {
    if (tokens_[i].is_symbol("=")) end = i >= next_ + 3 && tokens_[i - 2].is_symbol(",") ? i - 2 : next_;
  }
  if (end == next_) {
    throw ProgramError(next_span(), "{0}= needs a value; a symbol goes in quotes, as in {0}=\";\"",
                       option.text);
  }
  const uint32_t begin = next_span().begin;
  std::string value = joined(std::span(tokens_).subspan(next_, end - next_));
  next_ = end;
  return {std::move(value), since(begin)};
}

Options Parser::options(std::span<const OptionInfo> known) {
  Options result;
  while (!at_end()) {
    const auto info =
        std::find_if(known.begin(), known.end(), [&](const auto& one) { return peek(one.name); });
    if (info != known.end() && !peek("=", 1)) {
      throw ProgramError(next_span(), "this option needs a value: {}={}", info->name, info->value);
    }
    if (known.empty() || !at(Token::Kind::word) || !peek("=", 1)) {
      if (known.empty()) expect_end();
      fail("OPTION=VALUE, | or the end of the line");
    }
    ast::Name option = name("an option");
    if (info == known.end()) {
      std::vector<std::string> names;
      for (const OptionInfo& one : known) names.emplace_back(one.name);
      throw ProgramError(option.span, "{} has no option named {}{}", tokens_[0].text, option.text,
                         suggest(option.text, names));
    }
    option.text = info->name;
    if (result.find(option.text) != nullptr)
      throw ProgramError(option.span, "{}= is given twice", option.text);
    expect("=");
    ast::Text value = option_value(option);
    result.given.emplace_back(std::move(option), std::move(value));
    accept(",");
  }
  return result;
}

}  // namespace wring
