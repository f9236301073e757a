#include "data/date_parse.h"

#include <algorithm>
#include <charconv>

#include "data/character.h"

namespace wring {
namespace {

bool skip_any(DateScanner& in, std::string_view bytes) {
  return std::any_of(bytes.begin(), bytes.end(), [&](char byte) { return in.skip(byte); });
}

// What may stand between the parts of a date whose month is named.
void skip_gap(DateScanner& in) {
  skip_any(in, "-/.,");
  in.skip_spaces();
}

bool read_day(DateScanner& in, int& day) {
  if (in.digits_ahead() > 2 || !in.number(1, 2, day)) return false;
  for (const char* ending : {"st", "nd", "rd", "th"}) {
    if (in.skip_word(ending)) break;
  }
  return true;
}

bool read_year_first(DateScanner& in, CivilDate& date) {
  in.number(4, 4, date.year);
  if (in.digits_ahead() > 0) return in.number(2, 2, date.month) && in.number(2, 2, date.day);
  for (const char separator : {'-', '/', '.'}) {
    if (!in.skip(separator)) continue;
    return (in.number(1, 2, date.month) || in.month_name(date.month)) && in.skip(separator) &&
           read_day(in, date.day);
  }
  in.skip_spaces();
  if (!in.month_name(date.month)) return false;
  in.skip_spaces();
  return read_day(in, date.day);
}

bool read_date(DateScanner& in, CivilDate& date) {
  const size_t digits = in.digits_ahead();
  if (digits == 4 || digits == 8 || digits == 14) return read_year_first(in, date);
  if (digits > 0) {
    if (!read_day(in, date.day)) return false;
    skip_gap(in);
  }
  if (!in.month_name(date.month)) return false;
  skip_gap(in);
  if (digits == 0 && !read_day(in, date.day)) return false;
  skip_gap(in);
  return in.digits_ahead() == 4 && in.number(4, 4, date.year);
}

bool read_time(DateScanner& in, Moment& moment) {
  int hour = 0;
  int minute = 0;
  int second = 0;
  const bool packed = in.digits_ahead() == 6;
  if (!in.number(1, 2, hour) || !(packed || in.skip(':')) || !in.number(2, 2, minute)) return false;
  if (packed || in.skip(':')) {
    if (!in.number(2, 2, second) || (skip_any(in, ".,") && !in.fraction(moment.nanoseconds))) return false;
  }
  in.skip_spaces();
  bool afternoon = false;
  const bool twelve_hours = !in.at_end() && in.half_of_day(afternoon);
  in.skip_spaces();
  if (!in.at_end() && !in.offset(moment)) return false;
  return set_time(moment, hour, minute, second, twelve_hours ? std::optional(afternoon) : std::nullopt);
}

// The common 13:05:09, in one word.
bool read_plain_time(std::string_view text, Moment& moment) {
  if (text.size() != 8) return false;
  const uint64_t digits = load<uint64_t>(text.data()) ^ load<uint64_t>("00:00:00");
  const uint64_t pairs = digits * 10 + (digits >> 8);
  return (non_digits(digits) | (digits & 0x0000FF0000FF0000U)) == 0 &&
         set_time(moment, static_cast<int>(pairs & 0xFF), static_cast<int>(pairs >> 24 & 0xFF),
                  static_cast<int>(pairs >> 48 & 0xFF), std::nullopt);
}

bool read_iso_start(std::string_view text, Moment& moment) {
  return text.size() >= kDateSize + 6 && (text[kDateSize] == 'T' || text[kDateSize] == ' ') &&
         read_iso_date(text.data(), moment.date);
}

}  // namespace

bool Moment::set_clock_seconds(int64_t since_epoch) {
  if (since_epoch < kFirstDay * kSecondsPerDay || since_epoch >= (kLastDay + 1) * kSecondsPerDay)
    return false;
  const int64_t since_first = since_epoch - kFirstDay * kSecondsPerDay;
  date = civil_from_days(since_first / kSecondsPerDay + kFirstDay);
  seconds = static_cast<int>(since_first % kSecondsPerDay);
  return true;
}

bool set_time(Moment& moment, int hour, int minute, int second, std::optional<bool> afternoon) {
  if (afternoon) {
    if (hour < 1 || hour > 12) return false;
    hour = hour % 12 + (*afternoon ? 12 : 0);
  }
  moment.seconds = hour * 3600 + minute * 60 + second;
  moment.has_time = true;
  return hour < 24 && minute < 60 && second < 60;
}

std::optional<Moment> read_any_moment(std::string_view text) {
  Moment moment;
  if (read_iso_start(text, moment) && read_plain_time(text.substr(kDateSize + 1), moment)) return moment;
  DateScanner in(text);
  in.skip_spaces();
  if (in.digits_ahead() == 0 && in.weekday_name()) skip_gap(in);
  if (!read_date(in, moment.date) || !is_valid(moment.date)) return std::nullopt;
  const bool time_follows = !in.at_end() && skip_any(in, "Tt:,");
  in.skip_spaces();
  if ((time_follows || !in.at_end()) && !read_time(in, moment)) return std::nullopt;
  in.skip_spaces();
  return in.at_end() ? std::optional(moment) : std::nullopt;
}

bool is_iso_datetime(std::string_view text) {
  Moment moment;
  if (!read_iso_start(text, moment) || text[kDateSize + 3] != ':' || !is_digit(text[kDateSize + 1]))
    return false;
  if (read_plain_time(text.substr(kDateSize + 1), moment)) return true;
  return text.find_first_of("aApP") == std::string_view::npos && read_any_moment(text).has_value();
}

size_t DateScanner::digits_ahead() const {
  size_t count = 0;
  while (count < rest_.size() && is_digit(rest_[count])) ++count;
  return count;
}

bool DateScanner::skip(char byte) {
  if (!rest_.starts_with(byte)) return false;
  rest_.remove_prefix(1);
  return true;
}

bool DateScanner::skip_word(std::string_view word) {
  const auto same_letter = [](char wanted, char given) { return (wanted | 0x20) == (given | 0x20); };
  if (rest_.size() < word.size() || !std::equal(word.begin(), word.end(), rest_.begin(), same_letter))
    return false;
  rest_.remove_prefix(word.size());
  return true;
}

void DateScanner::skip_spaces() {
  while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t')) rest_.remove_prefix(1);
}

bool DateScanner::month_name(int& month) {
  for (int i = 0; i < 12; ++i) {
    if (!skip_word(kMonthNames[i].substr(0, 3))) continue;
    month = i + 1;
    if (!skip_word(kMonthNames[i].substr(3)) && month == 9) skip_word("t");
    return true;
  }
  return false;
}

bool DateScanner::weekday_name() {
  return std::any_of(std::begin(kWeekdayNames), std::end(kWeekdayNames), [this](std::string_view name) {
    return skip_word(name) || skip_word(name.substr(0, 3));
  });
}

bool DateScanner::number(size_t least, size_t most, int& value) {
  size_t count = 0;
  for (value = 0; count < most && count < rest_.size() && is_digit(rest_[count]); ++count)
    value = value * 10 + rest_[count] - '0';
  rest_.remove_prefix(count);
  return count >= least;
}

bool DateScanner::big_number(int64_t& value) {
  const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
  rest_.remove_prefix(end - rest_.begin());
  return error == std::errc();
}

bool DateScanner::fraction(int& nanoseconds) {
  const size_t count = digits_ahead();
  if (count > 9 || !number(1, 9, nanoseconds)) return false;
  nanoseconds *= static_cast<int>(kPowersOfTen[9 - count]);
  return true;
}

bool DateScanner::half_of_day(bool& afternoon) {
  afternoon = skip_word("pm");
  return afternoon || skip_word("am");
}

bool DateScanner::offset(Moment& moment) {
  moment.has_offset = true;
  const bool named = skip_word("z") || skip_word("utc") || skip_word("gmt");
  const bool behind = skip('-');
  if (!behind && !skip('+')) return named;
  int hours = 0;
  int minutes = 0;
  if (!number(2, 2, hours) || ((skip(':') || digits_ahead() > 0) && !number(2, 2, minutes))) return false;
  moment.offset = (hours * 60 + minutes) * (behind ? -1 : 1);
  return hours < 24 && minutes < 60;
}

}  // namespace wring
