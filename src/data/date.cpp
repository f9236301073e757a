#include "data/date.h"

namespace wring {
namespace {

char* write_pair(char* out, uint32_t value) {
  out[0] = static_cast<char>('0' + value / 10);
  out[1] = static_cast<char>('0' + value % 10);
  return out + 2;
}

char* write_pair_after(char* out, char separator, uint32_t value) {
  *out = separator;
  return write_pair(out + 1, value);
}

}  // namespace

char* write_date(char* out, CivilDate date) {
  const auto year = static_cast<uint32_t>(date.year);
  out = write_pair(write_pair(out, year / 100), year % 100);
  return write_pair_after(write_pair_after(out, '-', date.month), '-', date.day);
}

char* write_time(char* out, uint32_t seconds, uint32_t nanoseconds) {
  out = write_pair_after(write_pair(out, seconds / 3600), ':', seconds / 60 % 60);
  out = write_pair_after(out, ':', seconds % 60);
  if (nanoseconds != 0) *out++ = '.';
  for (uint32_t unit = 100'000'000; nanoseconds != 0; unit /= 10) {
    *out++ = static_cast<char>('0' + nanoseconds / unit);
    nanoseconds %= unit;
  }
  return out;
}

char* write_datetime(char* out, int64_t seconds, uint32_t nanoseconds) {
  const int64_t since_first = seconds - kFirstDay * kSecondsPerDay;
  out = write_date(out, since_first / kSecondsPerDay + kFirstDay);
  *out = 'T';
  return write_time(out + 1, since_first % kSecondsPerDay, nanoseconds);
}

}  // namespace wring
