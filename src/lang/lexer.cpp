#include "lang/lexer.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/message.h"
#include "data/character.h"

namespace wring {
namespace {

// Those that the language lacks are tokens too, so that the parser can say what to write instead.
constexpr std::string_view kLongSymbols[] = {"===", "==", "!=", "<=", ">=", "..", "&&", "||",
                                             "<>",  "=~", "!~", "**", "=>", "=<", "^="};

// The size of the letter, digit, combining mark or underscore that starts `text`, or 0.
size_t word_character(std::string_view text) {
  if (text.empty()) return 0;
  const auto [code, size] = first_rune(text);
  const utf8proc_category_t category = category_of(code);
  return code == '_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) ? size : 0;
}

// With `dots`, a word may hold single dots, as in Sepal.Length.
size_t word_size(std::string_view text, bool dots) {
  size_t size = 0;
  while (true) {
    const size_t dot = dots && size > 0 && text.substr(size).starts_with('.') ? 1 : 0;
    const size_t next = word_character(text.substr(size + dot));
    if (next == 0) return size;
    size += dot + next;
  }
}

size_t number_size(std::string_view text) {
  const auto at = [&](size_t i) { return i < text.size() ? text[i] : '\0'; };
  const auto skip_digits = [&](size_t i) {
    while (is_digit(at(i))) ++i;
    return i;
  };
  if (!is_digit(at(0)) && !(at(0) == '.' && is_digit(at(1)))) return 0;
  size_t size = skip_digits(0);
  if (at(size) == '.' && at(size + 1) != '.') size = skip_digits(size + 1);
  if ((at(size) | 0x20) != 'e') return size;
  const size_t exponent = size + (at(size + 1) == '+' || at(size + 1) == '-' ? 2 : 1);
  return is_digit(at(exponent)) ? skip_digits(exponent) : size;
}

bool is_typographic_quote(char32_t code) {
  return (code >= 0x2018 && code <= 0x201F) || code == 0xAB || code == 0xBB || code == 0xB4;
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {
    if (text.starts_with(kUtf8Mark)) position_ = kUtf8Mark.size();
  }

  std::vector<Token> run() {
    while (position_ < text_.size()) step(text_.substr(position_));
    return std::move(tokens_);
  }

 private:
  Span ahead(size_t size) const {
    return {static_cast<uint32_t>(position_), static_cast<uint32_t>(position_ + size)};
  }
  void add(Token::Kind kind, size_t size, std::string_view text) {
    tokens_.push_back({kind, std::string(text), ahead(size)});
    position_ += size;
  }

  void step(std::string_view rest) {
    const auto [code, size] = first_rune(rest);
    if (code == '\n' || code == '\r') {
      add(Token::Kind::line_end, 1, "");
    } else if (code == '#') {
      position_ += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (is_white_space(code)) {
      position_ += size;
    } else if (code == '"' || code == '\'' || code == '`') {
      quoted(rest);
    } else if (is_typographic_quote(code)) {
      throw ProgramError(ahead(size), "{} is a typographic quote; retype it as a straight \" or '",
                         rest.substr(0, size));
    } else if (!parameter(rest) && !word_or_number(rest)) {
      const auto* symbol =
          std::find_if(std::begin(kLongSymbols), std::end(kLongSymbols),
                       [&](std::string_view spelling) { return rest.starts_with(spelling); });
      const size_t length = symbol != std::end(kLongSymbols) ? symbol->size() : size;
      add(Token::Kind::symbol, length, rest.substr(0, length));
    }
  }

  bool parameter(std::string_view rest) {
    if (rest[0] != '$') return false;
    if (rest.starts_with("${")) {
      const size_t close = rest.find_first_of("}\n");
      if (close == std::string_view::npos || rest[close] != '}') {
        throw ProgramError(ahead(2), "this ${{ is never closed; add a }}");
      }
      add(Token::Kind::parameter, close + 1, rest.substr(2, close - 2));
      return true;
    }
    const size_t size = word_size(rest.substr(1), false);
    if (size > 0) add(Token::Kind::parameter, size + 1, rest.substr(1, size));
    return size > 0;
  }

  // Digits that run into letters, as in 64K or 2nd, make a word.
  bool word_or_number(std::string_view rest) {
    const size_t number = number_size(rest);
    const size_t word = word_size(rest.substr(number), true);
    if (number + word == 0) return false;
    add(word > 0 ? Token::Kind::word : Token::Kind::number, number + word, rest.substr(0, number + word));
    return true;
  }

  void quoted(std::string_view rest) {
    const char quote = rest[0];
    std::string body;
    for (size_t i = 1; i < rest.size(); ++i) {
      const char next = i + 1 < rest.size() ? rest[i + 1] : '\0';
      if (quote == '`' && rest[i] == '`' && next == '`') {
        body += rest[i++];
      } else if (rest[i] == quote) {
        if (!first_long_quote_ && body.find('\n') != std::string::npos) first_long_quote_ = ahead(1);
        const auto string_kind = quote == '"' ? Token::Kind::string : Token::Kind::raw_string;
        add(quote == '`' ? Token::Kind::quoted_name : string_kind, i + 1, body);
        return;
      } else if (quote == '"' && rest[i] == '\\' && (next == '"' || next == '\\')) {
        body += rest.substr(i++, 2);
      } else if (rest[i] != '\r' || next != '\n') {
        body += rest[i];
      }
    }
    // A missing quote pairs up the later ones wrongly, so one that ran over a line end is the likelier fault.
    const Span culprit = first_long_quote_.value_or(ahead(1));
    const char opening = text_[culprit.begin];
    const bool escaped = opening == '"' && text_.find("\\\"", culprit.begin) != std::string_view::npos;
    throw ProgramError(culprit, "this {} is never closed; add a {} at its end{}",
                       opening == '`' ? "name" : "string", opening,
                       escaped ? " (\\\" stands for a quote, and \\\\ for a backslash)" : "");
  }

  std::string_view text_;
  size_t position_ = 0;
  std::vector<Token> tokens_;
  std::optional<Span> first_long_quote_;
};

std::optional<uint32_t> read_hex(std::string_view digits) {
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, 16);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return value;
}

// Appends what the backslash that starts `rest` stands for, and returns the escape's size.
size_t unescape(std::string_view rest, Span span, std::string& out) {
  constexpr std::string_view kLetters = "tnr\\\"";
  constexpr std::string_view kMeanings = "\t\n\r\\\"";
  if (rest.size() > 1 && kLetters.find(rest[1]) != std::string_view::npos) {
    out += kMeanings[kLetters.find(rest[1])];
    return 2;
  }
  if (const auto byte = rest.size() >= 4 && rest[1] == 'x' ? read_hex(rest.substr(2, 2)) : std::nullopt) {
    out += static_cast<char>(*byte);
    return 4;
  }
  if (rest.starts_with("\\u{")) {
    const size_t close = rest.find('}');
    const auto code = close != std::string_view::npos ? read_hex(rest.substr(3, close - 3)) : std::nullopt;
    if (!code || *code > 0x10FFFF || !utf8proc_codepoint_valid(static_cast<int32_t>(*code))) {
      throw ProgramError(span, "\\u{{...}} needs a character's number in hex, as in \\u{{A0}}");
    }
    out += encode_character(*code);
    return close + 1;
  }
  out += '\\';
  return 1;
}

// Appends the value of the ${NAME} that starts `rest` and returns its size, or 0 if it is plain text.
size_t substitute(std::string_view rest, const Parameters& parameters, ast::Text& out) {
  constexpr size_t kLongestName = 1024;
  const size_t close = rest.starts_with("${") ? rest.substr(0, kLongestName).find('}') : std::string::npos;
  if (close == std::string::npos) return 0;
  const std::string name(rest.substr(2, close - 2));
  const auto found = parameters.find(name);
  if (found == parameters.end()) {
    if (spell_name(name) != name) return 0;
    throw ProgramError(out.span,
                       "the parameter {0} has no value; give it one with --set {0}=VALUE, or keep the text "
                       "${{{0}}} as it is with 'single quotes'",
                       name);
  }
  out.from_parameters.emplace_back(out.value.size(), out.value.size() + found->second.size());
  out.value += found->second;
  return close + 1;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw ProgramError({0, 2}, "the script is in UTF-16; save it as UTF-8");
  }
  return Lexer(text).run();
}

ast::Text text_of(const Token& token, const Parameters* parameters) {
  if (token.kind == Token::Kind::parameter) {
    const auto found = parameters->find(token.text);
    if (found != parameters->end()) return {found->second, token.span, {{0, found->second.size()}}};
    throw ProgramError(token.span,
                       "the parameter {0} has no value; give it one with --set {0}=VALUE, or if you mean a "
                       "column, write {1} without the $",
                       printable(token.text), printable(spell_name(token.text)));
  }
  if (token.kind != Token::Kind::string) return {token.text, token.span};
  ast::Text result{"", token.span};
  for (std::string_view rest = token.text; !rest.empty();) {
    size_t used = parameters != nullptr ? substitute(rest, *parameters, result) : 0;
    if (used == 0 && rest[0] == '\\') used = unescape(rest, token.span, result.value);
    if (used == 0) result.value += rest[used++];
    rest.remove_prefix(used);
  }
  return result;
}

std::string spell_name(std::string_view name) {
  if (!name.empty() && !is_digit(name[0]) && word_size(name, true) == name.size()) return std::string(name);
  std::string result = "`";
  for (const char c : name) result.append(c == '`' ? 2 : 1, c);
  return result + '`';
}

}  // namespace wring
