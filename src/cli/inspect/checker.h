#pragma once

#include <functional>

#include "cli/inspect/record_walker.h"
#include "filters/char_matcher.h"

namespace wring::inspect {

struct Survey {
  Tally tally;
  size_t consumed = 0;  // An unfinished last record is left over.
  bool ends_mid_line = false;
};

// Counting is fast and needs no order, so every piece is surveyed, on any thread. Places are then worked out
// only in the few pieces whose findings are wanted.
class Checker {
 public:
  explicit Checker(const Subject& subject);

  Survey survey(const Piece& piece, Arena& arena) const;
  // Reports, in order, all that survey() counted.
  void locate(const Piece& piece, Arena& arena, const std::function<void(const Finding&)>& report) const;

 private:
  bool survey_regular(const Piece& piece, const Table& table, Survey& survey, Arena& arena) const;
  void count_characters(std::string_view text, Tally& tally, Arena& arena) const;
  void judge_suspects(std::string_view text, Tally& tally, Arena& arena) const;
  std::optional<Finding> judge_character(std::string_view text, size_t at) const;

  const Subject& subject_;
  std::vector<CharMatcher> by_kind_;  // For the kinds that are classes, then for where mojibake may start.
  CharMatcher suspects_;              // All of those.
  CharMatcher multibyte_;
};

}  // namespace wring::inspect
