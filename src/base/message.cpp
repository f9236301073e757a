#include "base/message.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "base/settings.h"
#include "base/status_line.h"

namespace wring {
namespace {

// Decodes one character and returns its size, or a negative number if the bytes are not UTF-8.
ptrdiff_t decode(std::string_view text, int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), static_cast<ptrdiff_t>(text.size()),
                          &code);
}

bool is_hidden(int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return code != ' ' && category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF;
}

// Insertions, deletions, changes and swaps of neighbours each count once.
size_t edit_distance(const std::u32string& a, const std::u32string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    int32_t code = 0;
    const ptrdiff_t size = decode(text, code);
    if (code == '\t' || code == '\n' || code == '\r') {
      result += code == '\t' ? "\\t" : code == '\n' ? "\\n" : "\\r";
    } else if (size < 0 || (size == 1 && is_hidden(code))) {
      result += fmt::format("\\x{:02X}", static_cast<uint8_t>(text[0]));
    } else if (is_hidden(code)) {
      result += fmt::format("\\u{{{:X}}}", code);
    } else {
      result += text.substr(0, size);
    }
    text.remove_prefix(std::max<ptrdiff_t>(size, 1));
  }
  return result;
}

std::string show(std::string_view value) {
  constexpr size_t kLongest = 60;
  size_t size = std::min(value.size(), kLongest);
  while (size < std::min(value.size(), kLongest + 3) && (value[size] & 0xC0) == 0x80) ++size;
  return fmt::format("\"{}\"{}", printable(value.substr(0, size)), size < value.size() ? "..." : "");
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./=,:+@").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return std::string(word);
  std::string result = "'";
  for (const char c : word) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "'";
}

std::string plural(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string suggest(std::string_view wrong, const std::vector<std::string>& names) {
  constexpr size_t kCompared = 100;
  constexpr size_t kListed = 24;
  constexpr size_t kShortestAbbreviation = 4;
  const std::u32string target = folded(wrong.substr(0, kCompared));
  const std::string* best = nullptr;
  size_t best_distance = std::min(target.size(), target.size() / 3 + 2);
  for (const std::string& name : names) {
    const std::u32string candidate = folded(name.substr(0, kCompared));
    const bool is_abbreviation = target.size() >= kShortestAbbreviation && candidate.starts_with(target);
    const size_t distance = std::min(edit_distance(target, candidate), is_abbreviation ? 2 : kCompared);
    if (distance < best_distance) {
      best = &name;
      best_distance = distance;
    }
  }
  if (best != nullptr) return fmt::format("; did you mean {}?", printable(*best));
  std::string list;
  for (size_t i = 0; i < std::min(names.size(), kListed); ++i) {
    list += (i == 0 ? "; choose from " : ", ") + printable(names[i].substr(0, kCompared));
  }
  return names.size() > kListed ? list + ", ..." : list;
}

std::u32string folded(std::string_view text) {
  std::u32string result;
  while (!text.empty()) {
    int32_t code = 0;
    const ptrdiff_t size = decode(text, code);
    result +=
        static_cast<char32_t>(size < 0 ? 0xDC00 + static_cast<uint8_t>(text[0]) : utf8proc_tolower(code));
    text.remove_prefix(std::max<ptrdiff_t>(size, 1));
  }
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  // Most names differ within their ASCII start.
  for (size_t i = 0; i < std::min(a.size(), b.size()) && ((a[i] | b[i]) & 0x80) == 0; ++i) {
    if ((a[i] | 0x20) != (b[i] | 0x20)) return false;
  }
  return folded(a) == folded(b);
}

void note(std::string_view text) {
  if (settings().quiet) return;
  clear_status();
  std::fputs(fmt::format("wring: note: {}\n", text).c_str(), stderr);
}

}  // namespace wring
