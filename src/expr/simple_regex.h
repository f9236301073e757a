// RE2 takes about 100 ns to start a search, and far more to find groups, which dwarfs the work on a short
// field. Most patterns are a row of character classes with greedy counts, perhaps in groups and between ^ and
// $, or a choice of such rows. On ASCII text this matches those by backtracking, with RE2's results.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace wring {

class SimpleRegex {
 public:
  // `pattern` is valid for RE2. Nothing if it is not simple.
  static std::optional<SimpleRegex> translate(std::string_view pattern);

  // As Regex::search(). Gives up, with nothing, rather than take more than linear time.
  std::optional<bool> search(std::string_view ascii, size_t from, std::span<std::string_view> found) const;

 private:
  static constexpr size_t kMaxItems = 64;
  using ByteClass = std::array<bool, 128>;

  struct Item {
    ByteClass bytes;
    size_t least = 1;
    size_t most = 1;
    bool gives_back = false;  // What follows could use a byte that this took.
  };
  struct Group {
    size_t branch;
    size_t first_item;
    size_t end_item;
  };
  struct Branch {
    std::vector<Item> items;
    bool at_start = false;
    bool at_end = false;
  };
  struct Attempt;

  static bool read_item(std::string_view& rest, std::string_view flags, Item& item);
  static void find_overlaps(Branch& branch);
  void list_required();
  bool lacks_required(std::string_view ascii) const;
  static bool match(const Branch& branch, size_t index, size_t at, Attempt& attempt);

  std::vector<Branch> branches_;
  std::vector<Group> groups_;
  ByteClass openers_ = {};  // What a match can start with.
  // A bit for each item that must match a byte, and which of those each byte fits: a quick way to say no.
  uint64_t required_ = 0;
  std::array<uint64_t, 128> items_of_ = {};
  bool may_be_empty_ = false;
  bool anchored_ = true;
};

}  // namespace wring
