#include "filters/char_set.h"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "base/message.h"

namespace wring {
namespace {

using namespace std::string_view_literals;

constexpr uint32_t span_of(utf8proc_category_t first, utf8proc_category_t last) {
  return (2U << last) - (1U << first);
}

// Combining marks count as letters, or keeping `alpha` would strip accents and Indic vowels.
constexpr uint32_t kLetters = span_of(UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_ME);
constexpr uint32_t kDigits = 1U << UTF8PROC_CATEGORY_ND;
constexpr uint32_t kGraphic = span_of(UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO) |
                              1U << UTF8PROC_CATEGORY_CF | 1U << UTF8PROC_CATEGORY_CO;

// Ranges are written as pairs: first, last.
constexpr auto kInvisible =
    U"\xAD\xAD\x61C\x61C\x200B\x200B\x200E\x200F\x202A\x202E\x2060\x2064\x2066\x2069\xFEFF\xFEFF"sv;
constexpr auto kLayout = U"\t\n\r"sv;

struct CharClass {
  std::string_view name;
  uint32_t categories;
  std::u32string_view ranges;
  bool needs_characters = false;
};

constexpr CharClass kClasses[] = {
    {"alpha", kLetters, {}},
    {"digit", kDigits, {}},
    {"alnum", kLetters | kDigits, {}},
    {"upper", 1U << UTF8PROC_CATEGORY_LU | 1U << UTF8PROC_CATEGORY_LT, {}},
    {"lower", 1U << UTF8PROC_CATEGORY_LL, {}},
    {"punct", span_of(UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PO), U"!/:@[`{~"},
    {"space", span_of(UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP), U"\v\f\x85\x85"},
    {"graph", kGraphic, {}},
    {"print", kGraphic | 1U << UTF8PROC_CATEGORY_ZS, {}},
    {"cntrl", 0, U"\0\x1F\x7F\x9F"sv},
    {"xdigit", 0, U"09AFaf"},
    {"ascii", 0, U"\0\x7F"sv},
    {"high", 0, U"\x80\x10FFFF"},
    {"tab", 0, U"\t\t"},
    {"cr", 0, U"\r\r"},
    {"lf", 0, U"\n\n"},
    {"nbsp", 0, U"\xA0\xA0\x2007\x2007\x202F\x202F", true},
    {"invalid", 0, U"\xDC80\xDCFF", true},
    {"invisible", 0, kInvisible, true},
    {"bad", 0, {}, true},
};

bool is_invisible(char32_t code) {
  for (size_t i = 0; i < kInvisible.size(); i += 2) {
    if (code >= kInvisible[i] && code <= kInvisible[i + 1]) return true;
  }
  return false;
}

bool in_categories(char32_t code, uint32_t categories) {
  const utf8proc_category_t category = utf8proc_category(static_cast<int32_t>(code));
  return (categories >> category & 1) != 0 && (category != UTF8PROC_CATEGORY_CF || !is_invisible(code));
}

bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

std::string_view without_spaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

bool has_prefix(std::string_view text, std::string_view prefix) {
  return equal_ignoring_case(text.substr(0, prefix.size()), prefix);
}

std::optional<char32_t> parse_hex_number(std::string_view text, std::string_view optional_prefix) {
  if (has_prefix(text, optional_prefix)) text.remove_prefix(optional_prefix.size());
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, 16);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

[[noreturn]] void throw_needs_characters(std::string_view item) {
  throw UsageError(
      "{} is about characters, which --bytes does not see; leave --bytes out, or name bytes as 0xC9",
      printable(item));
}

}  // namespace

CharSet::CharSet(std::string_view classes, TextUnit unit) : unit_(unit) {
  while (!classes.empty()) {
    const std::string_view item = classes.substr(0, classes.find(','));
    add_item(without_spaces(item));
    classes.remove_prefix(std::min(item.size() + 1, classes.size()));
  }
}

void CharSet::add_item(std::string_view item) {
  if (has_prefix(item, "0x") || has_prefix(item, "U+")) {
    add_numbers(item);
  } else {
    add_class(item);
  }
}

void CharSet::add_class(std::string_view name) {
  const auto* found = std::find_if(std::begin(kClasses), std::end(kClasses),
                                   [&](const CharClass& known) { return known.name == name; });
  if (found == std::end(kClasses)) {
    std::vector<std::string> names;
    for (const CharClass& known : kClasses) names.emplace_back(known.name);
    throw UsageError("no character class named {}{} (a byte is written 0xC9, a character U+00A0)", show(name),
                     suggest(name, names));
  }
  if (found->needs_characters && unit_ == TextUnit::bytes) throw_needs_characters(name);
  if (name == "bad") {
    for (const char* part : {"invalid", "cntrl", "invisible"}) add_class(part);
  }
  names_mark_ = names_mark_ || name == "high";
  add_categories(found->categories);
  for (size_t i = 0; i < found->ranges.size(); i += 2) {
    const bool ascii_only = unit_ == TextUnit::bytes && name != "high";
    add_range(found->ranges[i], std::min(found->ranges[i + 1], ascii_only ? U'\x7F' : kLastCode));
  }
}

void CharSet::add_numbers(std::string_view item) {
  const bool of_bytes = has_prefix(item, "0x");
  const std::string_view prefix = of_bytes ? "0x" : "U+";
  const size_t dash = item.find('-');
  const auto first = parse_hex_number(item.substr(0, dash), prefix);
  const auto last = dash == std::string_view::npos ? first : parse_hex_number(item.substr(dash + 1), prefix);
  if (!first || !last || *first > *last || *last > (of_bytes ? 0xFF : kLastCode)) {
    throw UsageError("{} is no byte, character or range of them; write 0xC9, 0x80-0x9F or U+00A0",
                     show(item));
  }
  if (!of_bytes && *last > 0x7F && unit_ == TextUnit::bytes) throw_needs_characters(item);
  if (of_bytes) {
    add_named_range(*first, std::min(*last, U'\x7F'));
    add_range(kStrayBase + std::max(*first, U'\x80'), kStrayBase + *last);
  } else {
    add_named_range(*first, std::min(*last, U'\xD7FF'));
    add_named_range(std::max(*first, U'\xE000'), *last);
  }
}

void CharSet::add_literals(std::string_view text) {
  while (!text.empty()) {
    const Rune character = first_unit(text);
    add_named_range(character.code, character.code);
    text.remove_prefix(character.size);
  }
}

void CharSet::add_named_range(char32_t first, char32_t last) {
  names_mark_ = names_mark_ || (first <= kByteOrderMarkCode && kByteOrderMarkCode <= last);
  add_range(first, last);
}

void CharSet::add_range(char32_t first, char32_t last) {
  for (char32_t code = first; code <= last && code < kPlaneSize; ++code) {
    const bool passed_over =
        code <= '\r' && kLayout.find(code) != kLayout.npos && code != first && code != last;
    if (!passed_over) set(code, true);
  }
  if (last >= kPlaneSize) astral_ranges_.push_back({first, last});
}

void CharSet::add_categories(uint32_t categories) {
  if (categories == 0) return;
  categories_ |= categories;
  const char32_t end = unit_ == TextUnit::bytes ? 0x80 : kPlaneSize;
  for (char32_t code = 0; code < end; ++code) {
    if (!is_surrogate(code) && in_categories(code, categories)) set(code, true);
  }
}

void CharSet::set(char32_t code, bool member) {
  const uint64_t bit = uint64_t{1} << code % 64;
  plane_[code / 64] = member ? plane_[code / 64] | bit : plane_[code / 64] & ~bit;
}

void CharSet::invert() {
  inverted_ = !inverted_;
  for (uint64_t& word : plane_) word = ~word;
  for (const char32_t code : kLayout) set(code, false);
}

bool CharSet::contains_astral(char32_t code) const {
  const bool named = std::any_of(astral_ranges_.begin(), astral_ranges_.end(),
                                 [&](Range range) { return code >= range.first && code <= range.last; });
  return inverted_ != (named || (categories_ != 0 && in_categories(code, categories_)));
}

bool CharSet::is_uniform(char32_t first, char32_t last) const {
  if (first >= kPlaneSize) {
    return categories_ == 0 && std::all_of(astral_ranges_.begin(), astral_ranges_.end(), [&](Range range) {
             return range.last < first || range.first > last || (range.first <= first && range.last >= last);
           });
  }
  const uint64_t expected = contains(first) ? ~uint64_t{0} : 0;
  return std::all_of(plane_.begin() + first / 64, plane_.begin() + last / 64 + 1,
                     [&](uint64_t word) { return word == expected; });
}

Rune CharSet::first_unit(std::string_view text) const {
  return first_rune(unit_ == TextUnit::bytes ? text.substr(0, 1) : text);
}

}  // namespace wring
