// Sizes follow IBM's compilers. Whatever would move a field in a way not handled here is refused.
#include <algorithm>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"
#include "data/digits.h"
#include "format/copybook_words.h"
#include "format/csv_detect.h"
#include "format/record_layout.h"

namespace wring {
namespace {

using Type = FixedField::Type;

enum class Usage : uint8_t { display, packed, binary, short_float, long_float };

// A group hands these down to its members.
struct Storage {
  Usage usage = Usage::display;
  bool sign_leads = false;
  bool sign_is_separate = false;
};

struct Item {
  size_t line = 0;
  size_t level = 0;
  std::string name = {};  // Empty for FILLER.
  std::string picture = {};
  std::string redefines = {};
  std::optional<size_t> occurs = {};
  Storage storage = {};
};

struct Picture {
  size_t size = 0;  // As displayed.
  size_t digits = 0;
  int decimals = 0;
  bool is_signed = false;
  bool is_numeric = true;
};

std::string upper(std::string word) {
  for (char& byte : word) byte = static_cast<char>(std::toupper(static_cast<unsigned char>(byte)));
  return word;
}

std::optional<size_t> count_of(std::string_view word) {
  size_t value = 0;
  const auto [end, problem] = std::from_chars(word.begin(), word.end(), value);
  return problem == std::errc() && end == word.end() && value <= kMaxRecordSize ? std::optional(value)
                                                                                : std::nullopt;
}

bool is_one_of(const std::string& word, std::string_view list) {
  return list.find(' ' + word + ' ') != std::string_view::npos;
}

std::optional<Usage> usage_of(std::string word) {
  if (word.starts_with("COMPUTATIONAL")) word.replace(0, std::string_view("COMPUTATIONAL").size(), "COMP");
  if (word == "DISPLAY") return Usage::display;
  if (is_one_of(word, " COMP-3 PACKED-DECIMAL ")) return Usage::packed;
  if (is_one_of(word, " COMP COMP-4 COMP-5 BINARY ")) return Usage::binary;
  if (word == "COMP-1") return Usage::short_float;
  if (word == "COMP-2") return Usage::long_float;
  return std::nullopt;
}

bool starts_clause(const std::string& word) {
  return usage_of(word) || word.starts_with("COMP-") ||
         is_one_of(word,
                   " PIC PICTURE USAGE REDEFINES OCCURS VALUE VALUES SIGN LEADING TRAILING SYNC "
                   "SYNCHRONIZED JUST JUSTIFIED BLANK DEPENDING POINTER INDEX NATIONAL DISPLAY-1 ");
}

class Copybook {
 public:
  Copybook(std::string_view text, const std::string& path) : path_(path), entries_(split_copybook(text)) {}

  RecordLayout layout() {
    layout_.record_size = place_members(0, 0, {});
    if (layout_.fields.empty())
      throw UsageError("{}: the copybook has no named field with a PIC", printable(path_));
    std::vector<std::string> names = std::move(subscripts_);
    for (size_t i = 0; i < names.size(); ++i) names[i].insert(0, layout_.fields[i].name);
    names = unique_names(std::move(names));
    for (size_t i = 0; i < names.size(); ++i) layout_.fields[i].name = std::move(names[i]);
    return std::move(layout_);
  }

 private:
  [[noreturn]] void refuse(size_t line, std::string_view problem) const {
    throw UsageError("{}:{}: {}", printable(path_), line, problem);
  }

  // Passes over conditions and other names, which take no room.
  std::optional<size_t> next_level() {
    for (; next_ < entries_.size(); ++next_) {
      const CopybookEntry& entry = entries_[next_];
      const size_t level = count_of(entry.words[0]).value_or(0);
      if (level == 66 || level == 88) continue;
      if (level == 0 || level > 49)
        refuse(entry.line,
               fmt::format("expected a level number from 01 to 49, not {}", show(entry.words[0])));
      return level;
    }
    return std::nullopt;
  }

  Item read_item(const CopybookEntry& entry, size_t level, const Storage& inherited) const {
    Item item{.line = entry.line, .level = level, .storage = inherited};
    size_t at = 1;
    const auto peek = [&] { return at < entry.words.size() ? upper(entry.words[at]) : std::string(); };
    const auto take = [&] {
      if (peek() == "IS" || peek() == "ARE") ++at;
      if (at >= entry.words.size()) refuse(entry.line, "a clause is cut short");
      return upper(entry.words[at++]);
    };
    if (at < entry.words.size() && !starts_clause(peek()))
      item.name = peek() == "FILLER" ? (++at, "") : entry.words[at++];
    while (at < entry.words.size()) {
      const std::string word = take();
      if (const std::optional<Usage> usage = usage_of(word)) {
        item.storage.usage = *usage;
      } else if (word == "PIC" || word == "PICTURE") {
        if (!item.picture.empty()) refuse(entry.line, "two PIC clauses; is a period missing?");
        item.picture = take();
      } else if (word == "REDEFINES") {
        item.redefines = take();
      } else if (word == "OCCURS") {
        item.occurs = count_of(take());
        if (item.occurs.value_or(0) == 0 && peek() != "TO") refuse(entry.line, "OCCURS needs a count");
      } else if (word == "LEADING" || word == "TRAILING") {
        item.storage.sign_leads = word == "LEADING";
        item.storage.sign_is_separate = peek() == "SEPARATE";
      } else if (word == "TO" || word == "DEPENDING") {
        refuse(entry.line,
               "OCCURS DEPENDING ON is not supported, since it moves fields from record to record");
      } else if (word == "VALUE" || word == "VALUES") {
        if (take() == "ALL") take();
        while (peek().starts_with('\'') || peek().starts_with('"')) ++at;
      } else if (is_one_of(word, " INDEXED ASCENDING DESCENDING ")) {
        while (at < entry.words.size() && !starts_clause(peek()) && !count_of(peek())) ++at;
      } else if (!is_one_of(word,
                            " USAGE TIMES SIGN SEPARATE CHARACTER JUST JUSTIFIED RIGHT BLANK WHEN ZERO ZEROS "
                            "ZEROES GLOBAL EXTERNAL ")) {
        refuse(entry.line, count_of(word) ? "a period is missing"
                                          : fmt::format("{} is not supported in a copybook", show(word)));
      }
    }
    return item;
  }

  Picture read_picture(const Item& item) const {
    Picture picture;
    bool after_point = false;
    for (std::string_view rest = item.picture; !rest.empty();) {
      const char symbol = rest[0];
      rest.remove_prefix(1);
      size_t count = 1;
      if (rest.starts_with('(')) {
        const size_t closing = rest.find(')');
        count = closing == std::string_view::npos ? 0 : count_of(rest.substr(1, closing - 1)).value_or(0);
        rest.remove_prefix(closing + 1);
      }
      if (count == 0 || std::string_view("9SVPXAZB0/,.+-*$CRDE").find(symbol) == std::string_view::npos) {
        refuse(item.line, fmt::format("the picture {} is not supported", show(item.picture)));
      }
      // P stands for a zero that is not stored: after the point if it comes first, else before it.
      after_point = after_point || symbol == 'V' || (symbol == 'P' && picture.digits == 0);
      if (symbol == 'P' || (symbol == '9' && after_point)) {
        picture.decimals += static_cast<int>(std::min<size_t>(count, 1000)) * (after_point ? 1 : -1);
      }
      if (symbol == '9') picture.digits += count;
      picture.is_signed = picture.is_signed || symbol == 'S';
      if (symbol == 'S' || symbol == 'V' || symbol == 'P') continue;
      picture.size += count;
      picture.is_numeric = picture.is_numeric && symbol == '9';
    }
    if (picture.size == 0 || std::abs(picture.decimals) > kMaxDigits)
      refuse(item.line, fmt::format("the picture {} is not supported", show(item.picture)));
    if (!picture.is_numeric && after_point)
      refuse(item.line, fmt::format("the edited picture {} has an implied point, which is not supported",
                                    show(item.picture)));
    return picture;
  }

  FixedField read_field(const Item& item) const {
    const Storage& storage = item.storage;
    if (storage.usage == Usage::short_float || storage.usage == Usage::long_float) {
      if (!item.name.empty())
        refuse(item.line,
               "COMP-1 and COMP-2 are not supported, as their form depends on the machine; name the field "
               "FILLER to pass over it");
      return {"", 0, storage.usage == Usage::short_float ? 4U : 8U};
    }
    if (item.picture.empty()) refuse(item.line, "a field without members needs a PIC");
    const Picture picture = read_picture(item);
    FixedField field{item.name,         0, picture.size, Type::text, picture.decimals, picture.is_signed,
                     storage.sign_leads};
    if (!picture.is_numeric) {
      if (storage.usage != Usage::display)
        refuse(item.line, fmt::format("the picture {} cannot be packed or binary", show(item.picture)));
    } else if (storage.usage == Usage::packed) {
      field.type = Type::packed;
      field.size = picture.digits / 2 + 1;
    } else if (storage.usage == Usage::binary) {
      if (picture.digits > kWordDigits) refuse(item.line, "a binary field can have at most 18 digits");
      field.type = Type::binary;
      field.size = picture.digits <= 4 ? 2 : picture.digits <= 9 ? 4 : 8;
    } else {
      const bool has_sign_byte = picture.is_signed && storage.sign_is_separate;
      field.type = has_sign_byte ? Type::number : Type::zoned;
      field.size += has_sign_byte ? 1 : 0;
    }
    check_field_size(field);
    return field;
  }

  // Adds the item's fields, and returns its size.
  size_t place_item(const Item& item, size_t offset) {
    const size_t first = layout_.fields.size();
    size_t size = 0;
    if (next_level().value_or(0) > item.level) {
      if (!item.picture.empty()) refuse(item.line, "a group cannot have a PIC");
      size = place_members(item.level, offset, item.storage);
    } else {
      FixedField field = read_field(item);
      size = field.size;
      field.offset = offset;
      std::ranges::replace(field.name, '-', '_');
      if (!field.name.empty()) layout_.fields.push_back(std::move(field));
    }
    const size_t times = item.occurs.value_or(1);
    if (offset + size * times > kMaxRecordSize) refuse(item.line, "the record is over the limit of 256M");
    const size_t count = layout_.fields.size() - first;
    if (first + count * times > kMaxColumns)
      refuse(item.line, "the record is over the limit of 100,000 columns");
    subscripts_.resize(first + count);
    for (size_t i = count; item.occurs && i < count * times; ++i) {
      FixedField copy = layout_.fields[first + i % count];
      copy.offset += i / count * size;
      layout_.fields.push_back(std::move(copy));
      subscripts_.push_back(subscripts_[first + i % count]);
    }
    for (size_t i = 0; item.occurs && i < count * times; ++i)
      subscripts_[first + i].insert(0, fmt::format("_{}", i / count + 1));
    return size * times;
  }

  // Returns their size. Several 01 levels describe the same bytes, as REDEFINES does.
  size_t place_members(size_t parent_level, size_t start, const Storage& inherited) {
    size_t end = start;
    size_t area = start;  // Where the latest item that redefines nothing starts.
    size_t area_first = layout_.fields.size();
    std::vector<std::string> area_names;
    for (std::optional<size_t> level; (level = next_level()).value_or(0) > parent_level;) {
      const Item item = read_item(entries_[next_++], level.value_or(0), inherited);
      const bool overlays = !item.redefines.empty() || (item.level == 1 && !area_names.empty());
      if (!overlays) {
        area = end;
        area_first = layout_.fields.size();
        area_names.clear();
      } else if (item.level > 1 && std::ranges::find(area_names, item.redefines) == area_names.end()) {
        refuse(item.line,
               fmt::format("REDEFINES must name the item just before it, not {}", show(item.redefines)));
      }
      area_names.push_back(upper(item.name));
      end = std::max(end, area + place_item(item, area));
      for (size_t i = area_first; overlays && i < layout_.fields.size(); ++i)
        layout_.fields[i].is_alternative = true;
    }
    return end - start;
  }

  const std::string& path_;
  std::vector<CopybookEntry> entries_;
  size_t next_ = 0;
  RecordLayout layout_;
  std::vector<std::string> subscripts_;  // For each field: "_2_1" in a table within a table.
};

}  // namespace

RecordLayout parse_copybook(std::string_view text, const std::string& path) {
  return Copybook(text, path).layout();
}

}  // namespace wring
