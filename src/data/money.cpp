#include "data/money.h"

#include "data/character.h"

namespace wring {
namespace {

constexpr size_t kLongest = 400;
constexpr char32_t kMinusSign = 0x2212;
constexpr char32_t kRightQuote = 0x2019;
constexpr Number kUnreadable{.kind = Number::Kind::text};

// What may stand before and after the digits.
struct Ornaments {
  int signs = 0;
  int currencies = 0;
  int opened = 0;
  int closed = 0;
  bool negative = false;

  // Stops at the first character that is no ornament.
  void read(std::string_view& text, bool before_digits) {
    while (!text.empty() && !is_digit(text[0])) {
      const auto [code, size] = first_rune(text);
      if (code == '+' || code == '-' || code == kMinusSign) {
        ++signs;
        negative = code != '+';
      } else if (code == (before_digits ? U'(' : U')')) {
        ++(before_digits ? opened : closed);
      } else if (code == '$' || (code >= 0x80 && category_of(code) == UTF8PROC_CATEGORY_SC)) {
        ++currencies;
      } else if (!is_white_space(code)) {
        return;
      }
      text.remove_prefix(size);
    }
  }

  bool consistent() const { return opened == closed && signs + opened <= 1 && currencies <= 1; }
};

size_t copy_digits(std::string_view& text, char*& out) {
  size_t count = 0;
  for (; count < text.size() && is_digit(text[count]); ++count) *out++ = text[count];
  text.remove_prefix(count);
  return count;
}

// Groups have three digits; in India, all but the last have two.
bool copy_whole_part(std::string_view& text, char decimal_mark, char*& out) {
  const bool leading_zero = text.starts_with('0');
  size_t group = copy_digits(text, out);
  char32_t separator = 0;
  while (group > 0 && !text.empty()) {
    const auto [code, size] = first_rune(text);
    const bool separates = code == (decimal_mark == '.' ? U',' : U'.') || code == '\'' ||
                           code == kRightQuote || (code >= ' ' && is_white_space(code));
    if (!separates || size == text.size() || !is_digit(text[size])) break;
    if (leading_zero || group > 3 || (separator != 0 && (code != separator || group < 2))) return false;
    separator = code;
    text.remove_prefix(size);
    group = copy_digits(text, out);
  }
  return separator == 0 || group == 3;
}

}  // namespace

Number read_money(std::string_view text, char decimal_mark) {
  if (text.size() > kLongest) return kUnreadable;
  Ornaments ornaments;
  ornaments.read(text, true);
  if (text.empty() && ornaments.signs + ornaments.currencies + ornaments.opened == 0) return {};
  char plain[1 + kLongest + kPadding];
  plain[0] = '-';
  char* end = plain + 1;
  if (!copy_whole_part(text, decimal_mark, end)) return kUnreadable;
  if (text.starts_with(decimal_mark)) {
    *end++ = '.';
    text.remove_prefix(1);
    copy_digits(text, end);
  }
  ornaments.read(text, false);
  if (!text.empty() || !ornaments.consistent() || end == plain + 1) return kUnreadable;
  std::memset(end, 0, kPadding);
  const char* begin = ornaments.negative || ornaments.opened > 0 ? plain : plain + 1;
  return read_number(Field(begin, end - begin), '.');
}

bool depends_on_decimal_mark(std::string_view text) {
  return text.find_first_of(".,") != std::string_view::npos && read_money(text, '.').is_number() &&
         read_money(text, ',').is_number();
}

}  // namespace wring
