#include "format/record_layout.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_set>

#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"
#include "data/digits.h"

namespace wring {
namespace {

using Type = FixedField::Type;

std::optional<size_t> whole_number(std::string_view text) {
  size_t value = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), value);
  return problem == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// The words up to the next comma. A word in backticks may hold anything.
std::vector<std::string_view> take_words(std::string_view& text) {
  std::vector<std::string_view> words;
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (text.empty() || text[0] == ',') break;
    const size_t closing = text[0] == '`' ? text.find('`', 1) : std::string_view::npos;
    const bool is_quoted = closing != std::string_view::npos;
    words.push_back(is_quoted ? text.substr(1, closing - 1) : text.substr(0, text.find_first_of(" \t\r\n,")));
    text.remove_prefix(words.back().size() + (is_quoted ? 2 : 0));
  }
  text.remove_prefix(text.empty() ? 0 : 1);
  return words;
}

void read_type(std::string_view word, FixedField& field) {
  const std::vector<std::string> names = {"text", "number", "packed", "zoned", "binary"};
  const std::string_view name = word.substr(0, word.find('.'));
  const auto found =
      std::ranges::find_if(names, [&](const std::string& one) { return equal_ignoring_case(one, name); });
  if (found == names.end())
    throw UsageError("fixed= has no type named {}{}", show(name), suggest(name, names));
  field.type = static_cast<Type>(found - names.begin());
  if (name.size() == word.size()) return;
  const std::optional<size_t> decimals = whole_number(word.substr(name.size() + 1));
  if (!decimals || *decimals > kMaxDigits || field.type == Type::text) {
    throw UsageError("in fixed=, {} should be a numeric type with up to 38 decimals, such as packed.2",
                     show(word));
  }
  field.decimals = static_cast<int>(*decimals);
}

FixedField read_field(const std::vector<std::string_view>& words) {
  const std::string_view range = words.size() > 1 ? words[1] : "";
  const size_t dash = range.find('-');
  const std::optional<size_t> from = whole_number(range.substr(0, dash));
  const std::optional<size_t> to =
      dash == std::string_view::npos ? from : whole_number(range.substr(dash + 1));
  if (words.size() > 3 || words[0].empty() || !from || !to) {
    throw UsageError(
        "in fixed=, write the column {} as NAME FROM-TO [TYPE[.DECIMALS]], such as amount 11-18 number.2",
        show(words[0]));
  }
  if (*from == 0 || *to < *from || *to > kMaxRecordSize) {
    throw UsageError("in fixed=, {} is no range for {}: positions count from 1, and go up to 256M",
                     show(range), printable(words[0]));
  }
  FixedField field{std::string(words[0]), *from - 1, *to - *from + 1};
  if (words.size() == 3) read_type(words[2], field);
  check_field_size(field);
  return field;
}

}  // namespace

void check_field_size(const FixedField& field) {
  const size_t most = field.type == Type::packed   ? kMaxDigits / 2 + 1
                      : field.type == Type::binary ? sizeof(Int128)
                                                   : kMaxRecordSize;
  if (field.size > most) {
    throw UsageError("{} has {} bytes, but a {} field can have at most {}", printable(field.name), field.size,
                     field.type == Type::packed ? "packed" : "binary", most);
  }
}

RecordLayout parse_fixed_layout(std::string_view text) {
  RecordLayout layout;
  std::unordered_set<std::string> names;
  while (!text.empty()) {
    const std::vector<std::string_view> words = take_words(text);
    if (words.empty()) continue;
    const FixedField& field = layout.fields.emplace_back(read_field(words));
    if (!names.insert(field.name).second) throw UsageError("fixed= names {} twice", printable(field.name));
    layout.record_size = std::max(layout.record_size, field.offset + field.size);
  }
  if (layout.fields.empty())
    throw UsageError("fixed= needs columns, such as \"id 1-6, amount 7-14 number.2\"");
  if (layout.fields.size() > kMaxColumns) throw UsageError("fixed= is over the limit of 100,000 columns");
  return layout;
}

}  // namespace wring
