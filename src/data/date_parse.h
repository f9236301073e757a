// Reading dates and times from text.
#pragma once

#include <optional>
#include <string_view>

#include "data/date.h"
#include "data/digits.h"

namespace wring {

inline constexpr std::string_view kMonthNames[] = {"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};
inline constexpr std::string_view kWeekdayNames[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                     "Friday", "Saturday", "Sunday"};

// A date, perhaps with a time of day, as a clock on the spot would show it.
struct Moment {
  CivilDate date;
  int seconds = 0;  // Since midnight.
  int nanoseconds = 0;
  int offset = 0;  // Minutes ahead of UTC.
  bool has_time = false;
  bool has_offset = false;

  int64_t days() const { return days_from_civil(date); }
  int64_t clock_seconds() const { return days() * kSecondsPerDay + seconds; }
  int64_t utc_seconds() const { return clock_seconds() - int64_t{offset} * 60; }
  // From 0 for Monday.
  int weekday() const { return static_cast<int>((days() - kFirstDay + 5) % 7); }
  // False if that is outside the years 0000 to 9999.
  bool set_clock_seconds(int64_t since_epoch);
};

constexpr bool is_valid(CivilDate date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         (date.day <= 28 || date.day <= days_in_month(date.year, date.month));
}

// The ten bytes at `text`, if they are a real date in the form 2024-01-31.
inline bool read_iso_date(const char* text, CivilDate& date) {
  constexpr uint64_t kDashes = 0xFF0000FF00000000U;
  const uint64_t head = load<uint64_t>(text) ^ load<uint64_t>("0000-00-");
  const uint64_t digits = (head & 0xFFFFFFFFU) | (head >> 8 & 0xFFFF00000000U) |
                          uint64_t{load<uint16_t>(text + 8) ^ 0x3030U} << 48;
  const uint64_t pairs = digit_pairs(digits);
  date = {static_cast<int>((pairs & 0xFF) * 100 + (pairs >> 16 & 0xFF)), static_cast<int>(pairs >> 32 & 0xFF),
          static_cast<int>(pairs >> 48)};
  return (non_digits(digits) | (head & kDashes)) == 0 && is_valid(date);
}

// Any spelling that can mean only one thing: the year has four digits, and is first unless the month is
// named.
std::optional<Moment> read_any_moment(std::string_view text);

inline std::optional<Moment> read_moment(std::string_view text) {
  Moment moment;
  if (text.size() == kDateSize && read_iso_date(text.data(), moment.date)) return moment;
  return read_any_moment(text);
}

// 2024-01-31, perhaps followed by T or a space and a 24-hour time.
bool is_iso_datetime(std::string_view text);
inline bool is_iso_date(std::string_view text) {
  CivilDate date;
  return text.size() == kDateSize ? read_iso_date(text.data(), date) : is_iso_datetime(text);
}

// The parts of a date. A method that returns false has found none, and may have passed over some text.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  size_t digits_ahead() const;
  // These four pass over nothing when they fail.
  bool skip(char byte);
  bool skip_word(std::string_view word);
  bool month_name(int& month);
  bool weekday_name();
  void skip_spaces();

  // Takes as many digits as there are, up to `most`.
  bool number(size_t least, size_t most, int& value);
  bool big_number(int64_t& value);
  bool fraction(int& nanoseconds);
  bool half_of_day(bool& afternoon);
  bool offset(Moment& moment);

 private:
  std::string_view rest_;
};

// False if there is no such time. With `afternoon`, the hour runs from 1 to 12.
bool set_time(Moment& moment, int hour, int minute, int second, std::optional<bool> afternoon);

}  // namespace wring
