#include "expr/simple_regex.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>

#include "data/character.h"

namespace wring {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool skip(std::string_view& rest, std::string_view prefix) {
  const bool there = rest.starts_with(prefix);
  if (there) rest.remove_prefix(prefix.size());
  return there;
}

// The size of the pattern for one character that starts `rest`, or 0 if something else does.
size_t atom_size(std::string_view rest) {
  if (rest[0] == '\\') {
    const bool symbol = !is_ascii_letter(rest[1]) && !is_digit(rest[1]);
    return symbol || std::string_view("dDsSwWtnr").find(rest[1]) != kNone ? 2 : 0;
  }
  if (rest[0] != '[') return std::string_view("^$*+?{}()|").find(rest[0]) == kNone ? 1 : 0;
  const size_t first = rest[1] == '^' ? 2 : 1;
  for (size_t i = first; i < rest.size() && rest[i] != '['; i += rest[i] == '\\' ? 2 : 1) {
    if (rest[i] == ']' && i > first) return i + 1;
  }
  return 0;
}

bool read_count(std::string_view& rest, size_t& count) {
  if (rest.size() > 1 && rest[0] == '0' && is_digit(rest[1])) return false;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), count);
  rest.remove_prefix(end - rest.begin());
  return error == std::errc();
}

}  // namespace

bool SimpleRegex::read_item(std::string_view& rest, std::string_view flags, Item& item) {
  const size_t size = atom_size(rest);
  if (size == 0) return false;
  // RE2 says which bytes the class holds, so the two cannot disagree.
  const RE2 atom(std::string(flags).append(rest.substr(0, size)), RE2::Quiet);
  if (!atom.ok()) return false;
  for (size_t byte = 0; byte < item.bytes.size(); ++byte)
    item.bytes[byte] = RE2::FullMatch(std::string(1, static_cast<char>(byte)), atom);
  rest.remove_prefix(size);
  if (skip(rest, "{")) {
    if (!read_count(rest, item.least)) return false;
    item.most = rest.starts_with(',') ? SIZE_MAX : item.least;
    if (skip(rest, ",") && !rest.starts_with('}') && !read_count(rest, item.most)) return false;
    return skip(rest, "}");
  }
  if (!rest.empty() && std::string_view("*+?").find(rest[0]) != kNone) {
    item.least = rest[0] == '+' ? 1 : 0;
    item.most = rest[0] == '?' ? 1 : SIZE_MAX;
    rest.remove_prefix(1);
  }
  return true;
}

void SimpleRegex::find_overlaps(Branch& branch) {
  ByteClass followers = {};
  for (auto item = branch.items.rbegin(); item != branch.items.rend(); ++item) {
    for (size_t byte = 0; byte < followers.size(); ++byte) {
      item->gives_back |= item->bytes[byte] && followers[byte];
      followers[byte] = item->bytes[byte] || (item->least == 0 && followers[byte]);
    }
  }
}

std::optional<SimpleRegex> SimpleRegex::translate(std::string_view pattern) {
  if (!is_ascii(pattern)) return std::nullopt;
  const std::string_view flags = skip(pattern, "(?i)") ? "(?i)" : "";
  SimpleRegex result;
  std::vector<size_t> open;
  size_t items = 0;
  do {
    Branch& branch = result.branches_.emplace_back();
    branch.at_start = skip(pattern, "^");
    while (!pattern.empty() && !pattern.starts_with('|')) {
      if (skip(pattern, "(")) {
        open.push_back(result.groups_.size());
        result.groups_.push_back({result.branches_.size() - 1, branch.items.size(), 0});
      } else if (!open.empty() && skip(pattern, ")")) {
        result.groups_[open.back()].end_item = branch.items.size();
        open.pop_back();
      } else if (skip(pattern, "$")) {
        branch.at_end = true;
      } else if (branch.at_end || ++items > kMaxItems ||
                 !read_item(pattern, flags, branch.items.emplace_back())) {
        return std::nullopt;
      }
    }
    if (!open.empty() || result.branches_.size() > kMaxItems) return std::nullopt;
    find_overlaps(branch);
    const auto required = std::find_if(branch.items.begin(), branch.items.end(),
                                       [](const Item& item) { return item.least > 0; });
    result.may_be_empty_ |= required == branch.items.end();
    result.anchored_ &= branch.at_start;
    for (auto item = branch.items.begin(); item != branch.items.end() && item <= required; ++item) {
      std::transform(item->bytes.begin(), item->bytes.end(), result.openers_.begin(), result.openers_.begin(),
                     std::logical_or());
    }
  } while (skip(pattern, "|"));
  if (result.branches_.size() == 1 && items > 1 && !result.anchored_) result.list_required();
  return result;
}

void SimpleRegex::list_required() {
  const std::vector<Item>& items = branches_[0].items;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].least == 0) continue;
    required_ |= uint64_t{1} << i;
    for (size_t byte = 0; byte < items_of_.size(); ++byte)
      items_of_[byte] |= static_cast<uint64_t>(items[i].bytes[byte]) << i;
  }
}

bool SimpleRegex::lacks_required(std::string_view ascii) const {
  uint64_t seen = 0;
  for (const char byte : ascii) seen |= items_of_[static_cast<uint8_t>(byte)];
  return seen != required_;
}

struct SimpleRegex::Attempt {
  std::string_view text;
  int64_t steps_left;
  size_t starts[kMaxItems + 1];  // Of each item, and then the match's end.
};

bool SimpleRegex::match(const Branch& branch, size_t index, size_t at, Attempt& attempt) {
  const std::string_view text = attempt.text;
  for (; index < branch.items.size(); ++index) {
    const Item& item = branch.items[index];
    const size_t most = std::min(item.most, text.size() - at);
    size_t count = 0;
    while (count < most && item.bytes[static_cast<uint8_t>(text[at + count])]) ++count;
    attempt.starts[index] = at;
    attempt.steps_left -= static_cast<int64_t>(count) + 1;
    if (count < item.least) return false;
    for (; item.gives_back && count > item.least; --count) {
      if (match(branch, index + 1, at + count, attempt)) return true;
      if (attempt.steps_left < 0) return false;
    }
    at += count;
  }
  attempt.starts[index] = at;
  return !branch.at_end || at == text.size();
}

std::optional<bool> SimpleRegex::search(std::string_view ascii, size_t from,
                                        std::span<std::string_view> found) const {
  constexpr int64_t kStepsPerByte = 16;
  if (from == 0 && required_ != 0 && lacks_required(ascii)) return false;
  Attempt attempt;  // match() sets the starts before they are read.
  attempt.text = ascii;
  attempt.steps_left = kStepsPerByte * static_cast<int64_t>(ascii.size() - from + 8);
  const size_t last = anchored_ ? 0 : ascii.size();
  for (size_t at = from; at <= last; ++at) {
    while (!may_be_empty_ && at < last && !openers_[static_cast<uint8_t>(ascii[at])]) ++at;
    for (size_t b = 0; b < branches_.size(); ++b) {
      const Branch& branch = branches_[b];
      if ((branch.at_start && at > 0) || !match(branch, 0, at, attempt)) {
        if (attempt.steps_left < 0) return std::nullopt;
        continue;
      }
      for (size_t i = 0; i < found.size(); ++i) {
        const Group group = i == 0 ? Group{b, 0, branch.items.size()} : groups_[i - 1];
        const size_t begin = group.branch == b ? attempt.starts[group.first_item] : 0;
        found[i] = ascii.substr(begin, group.branch == b ? attempt.starts[group.end_item] - begin : 0);
      }
      return true;
    }
  }
  return false;
}

}  // namespace wring
