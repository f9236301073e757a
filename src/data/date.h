// The proleptic Gregorian calendar and ISO 8601 text. Days and seconds count from 1970-01-01, with no zones.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wring {

constexpr int64_t kSecondsPerDay = 86400;
// Four digits hold the years from 0000 to 9999.
constexpr int64_t kFirstDay = -719528;
constexpr int64_t kLastDay = 2932896;
// SAS counts from 1960-01-01.
constexpr int64_t kSasEpochDay = -3653;

constexpr size_t kDateSize = 10;
constexpr size_t kMaxDatetimeSize = 29;

struct CivilDate {
  int year = 1970;
  int month = 1;
  int day = 1;
};

constexpr bool is_writable_day(int64_t days) { return days >= kFirstDay && days <= kLastDay; }

constexpr int days_in_month(int year, int month) {
  if (month != 2) return 30 + ((month ^ (month >> 3)) & 1);
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
}

// Both count in years that start on 1 March, which puts the leap day last, from the year -400.
constexpr int32_t days_from_civil(CivilDate date) {
  const auto year = static_cast<uint32_t>(date.year + 400 - (date.month <= 2 ? 1 : 0));
  const auto month = static_cast<uint32_t>(date.month + (date.month <= 2 ? 9 : -3));
  const uint32_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
  return static_cast<int32_t>(days) + date.day - 865566;
}

constexpr CivilDate civil_from_days(int64_t days) {
  const uint32_t quarter_days = 4 * static_cast<uint32_t>(days + 865565) + 3;
  const uint32_t in_century = (quarter_days % 146097) | 3;
  const uint32_t in_year = in_century % 1461 / 4;
  const auto month = static_cast<int>((5 * in_year + 2) / 153);
  const auto year = static_cast<int>(quarter_days / 146097 * 100 + in_century / 1461);
  return {year - 400 + (month >= 10 ? 1 : 0), month + (month >= 10 ? -9 : 3),
          static_cast<int>(in_year) - (153 * month + 2) / 5 + 1};
}

// Each writes at `out` and returns the end. The day must pass is_writable_day().
// 2024-01-31
char* write_date(char* out, CivilDate date);
inline char* write_date(char* out, int64_t days) { return write_date(out, civil_from_days(days)); }
// 13:05:09, from the seconds since midnight, then any fraction without its trailing zeros.
char* write_time(char* out, uint32_t seconds, uint32_t nanoseconds = 0);
// 2024-01-31T13:05:09
char* write_datetime(char* out, int64_t seconds, uint32_t nanoseconds = 0);

}  // namespace wring
