#pragma once

#include "data/date_parse.h"

namespace wring {

// A whole number of months, or else of seconds.
struct DateUnit {
  std::string_view name;
  int months;
  int seconds;

  bool is_time() const { return months == 0 && seconds < kSecondsPerDay; }
};

inline constexpr DateUnit kDateUnits[] = {{"day", 0, 86400}, {"week", 0, 7 * 86400}, {"month", 1, 0},
                                          {"quarter", 3, 0}, {"year", 12, 0},        {"hour", 0, 3600},
                                          {"minute", 0, 60}, {"second", 0, 1}};

// These two return false if the result is outside the years 0000 to 9999.
// A day that the new month lacks becomes its last. `count` is at most 2^40 either way.
bool advance(Moment& moment, int64_t count, const DateUnit& unit);
// Weeks start on Monday.
bool truncate(Moment& moment, const DateUnit& unit);

// How many units advance() can add to the earlier without passing the later; negative if `end` is the
// earlier.
int64_t complete_units(Moment end, Moment start, const DateUnit& unit);

}  // namespace wring
