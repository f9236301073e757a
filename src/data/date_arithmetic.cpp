#include "data/date_arithmetic.h"

#include <algorithm>
#include <utility>

namespace wring {
namespace {

int64_t month_number(CivilDate date) { return int64_t{date.year} * 12 + date.month - 1; }

std::pair<int64_t, int> instant(const Moment& moment) { return {moment.utc_seconds(), moment.nanoseconds}; }

}  // namespace

bool advance(Moment& moment, int64_t count, const DateUnit& unit) {
  moment.has_time |= unit.is_time();
  if (unit.months == 0) return moment.set_clock_seconds(moment.clock_seconds() + count * unit.seconds);
  const int64_t months = month_number(moment.date) + count * unit.months;
  if (months < 0 || months > month_number({9999, 12, 1})) return false;
  CivilDate& date = moment.date;
  date.year = static_cast<int>(months / 12);
  date.month = static_cast<int>(months % 12) + 1;
  date.day = std::min(date.day, days_in_month(date.year, date.month));
  return true;
}

bool truncate(Moment& moment, const DateUnit& unit) {
  moment.nanoseconds = 0;
  moment.has_time = unit.is_time();
  moment.seconds = unit.is_time() ? moment.seconds - moment.seconds % unit.seconds : 0;
  if (unit.months > 0)
    moment.date = {moment.date.year, moment.date.month - (moment.date.month - 1) % unit.months, 1};
  return unit.seconds <= kSecondsPerDay || advance(moment, -moment.weekday(), kDateUnits[0]);
}

int64_t complete_units(Moment end, Moment start, const DateUnit& unit) {
  // A time without an offset is taken to be on the other's clock.
  if (!end.has_offset || !start.has_offset) end.offset = start.offset = 0;
  const int sign = instant(end) < instant(start) ? -1 : 1;
  if (sign < 0) std::swap(end, start);
  if (unit.months == 0) {
    return sign * ((end.utc_seconds() - start.utc_seconds() - (end.nanoseconds < start.nanoseconds ? 1 : 0)) /
                   unit.seconds);
  }
  if (end.offset != start.offset && end.set_clock_seconds(end.utc_seconds() + int64_t{start.offset} * 60))
    end.offset = start.offset;
  const int64_t months = month_number(end.date) - month_number(start.date);
  advance(start, months, {"", 1, 0});
  return sign * ((months - (instant(end) < instant(start) ? 1 : 0)) / unit.months);
}

}  // namespace wring
