#include "data/date_format.h"

#include <algorithm>
#include <charconv>

#include "base/message.h"

namespace wring {
namespace {

constexpr std::string_view kNumbers = "YymdejHIMSfs";
constexpr std::string_view kWords = "bBaApz";
constexpr std::string_view kOnlyWritten = "uwqVG";

bool is_among(char code, std::string_view codes) { return codes.find(code) != std::string_view::npos; }

char* write_number(char* out, int value, int width, bool padded) {
  if (!padded || value < 0) return std::to_chars(out, out + 9, value).ptr;
  store(out, (digits_of_value(value) | every_byte('0')) >> 8 * (8 - width));
  return out + width;
}

char* write_name(char* out, std::string_view name, bool whole) {
  return std::copy_n(name.begin(), whole ? name.size() : 3, out);
}

int day_of_year(CivilDate date) { return days_from_civil(date) - days_from_civil({date.year, 1, 1}) + 1; }

// An ISO week belongs to the year of its Thursday.
CivilDate thursday_of(const Moment& moment) { return civil_from_days(moment.days() - moment.weekday() + 3); }

}  // namespace

DateFormat::DateFormat(std::string_view format, Use use, Span span) {
  add(format, span);
  if (std::all_of(items_.begin(), items_.end(), [](const Item& item) { return item.code == 0; })) {
    throw ProgramError(span, "{} is not a date format; write its parts with %, as in \"%d/%m/%Y %H:%M:%S\"",
                       show(format));
  }
  for (size_t i = 0; i < items_.size(); ++i) {
    max_size_ += items_[i].code == 0 ? 1 : 20;
    if (i > 0 && is_among(items_[i - 1].code, kNumbers) && is_among(items_[i].code, kNumbers))
      items_[i - 1].packed = items_[i].packed = true;
  }
  if (use == Use::reading) check_readable(span);
}

void DateFormat::add(std::string_view format, Span span) {
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%') {
      items_.push_back({0, format[i]});
      continue;
    }
    const size_t start = i;
    const bool padded = !format.substr(i + 1).starts_with('-');
    i += padded ? 1 : 2;
    const char code = i < format.size() ? format[i] : '\0';
    if (code == '%') {
      items_.push_back({0, '%'});
    } else if (is_among(code, "FTDR")) {
      add(code == 'F' ? "%Y-%m-%d" : code == 'T' ? "%H:%M:%S" : code == 'D' ? "%m/%d/%y" : "%H:%M", span);
    } else if (is_among(code, kNumbers) || is_among(code, kWords) || is_among(code, kOnlyWritten)) {
      items_.push_back({code, 0, padded});
    } else {
      throw ProgramError(
          span,
          "a date format has no {}; choose from %Y %y %m %b %B %d %e %j %a %A %H %I %p %M %S %f %z "
          "%s %F %T %D %R %u %w %q %V %G %%",
          printable(format.substr(start, i + 1 - start)));
    }
  }
}

bool DateFormat::has(std::string_view codes) const {
  return std::any_of(items_.begin(), items_.end(),
                     [&](const Item& item) { return is_among(item.code, codes); });
}

void DateFormat::check_readable(Span span) const {
  const auto count = [&](std::string_view codes) {
    return std::count_if(items_.begin(), items_.end(),
                         [&](const Item& item) { return is_among(item.code, codes); });
  };
  const char* fault = nullptr;
  if (has(kOnlyWritten)) {
    fault = "%u, %w, %q, %V and %G can be written but not read";
  } else if (has("s")) {
    if (has("YymbBdejHIMSpz")) fault = "%s is a whole date and time, so only %f may go with it";
  } else if (!has("Yy")) {
    fault = "it needs a year, %Y or %y";
  } else if ((has("M") && !has("HI")) || count("mbBj") > 1 || count("dej") > 1 ||
             (has("de") && !has("mbB"))) {
    fault = "it repeats or skips a part; %m is the month, %M the minute and %d the day";
  } else if (count("Yy") > 1 || count("HI") > 1 || count("M") > 1 || count("S") > 1) {
    fault = "it repeats a part";
  } else if (has("I") && !has("p")) {
    fault = "%I needs %p for AM or PM; %H is the 24-hour clock";
  }
  if (fault != nullptr) throw ProgramError(span, "dates cannot be read with this format: {}", fault);
}

struct DateFormat::Parts {
  Moment moment;
  int hour = 0;
  int minute = 0;
  int second = 0;
  std::optional<int> day_of_year;
  std::optional<bool> afternoon;
  std::optional<int64_t> since_epoch;
};

bool DateFormat::read_item(const Item& item, DateScanner& in, Parts& parts) {
  CivilDate& date = parts.moment.date;
  const size_t least = item.packed ? 2 : 1;
  switch (item.code) {
    case 'Y': return in.number(4, 4, date.year);
    case 'y':
      if (!in.number(2, 2, date.year)) return false;
      date.year += date.year < 69 ? 2000 : 1900;
      return true;
    case 'm': return in.number(least, 2, date.month);
    case 'b':
    case 'B': return in.month_name(date.month);
    case 'e': in.skip(' '); return in.number(1, 2, date.day);
    case 'd': return in.number(least, 2, date.day);
    case 'j': return in.number(item.packed ? 3 : 1, 3, parts.day_of_year.emplace());
    case 'a':
    case 'A': return in.weekday_name();
    case 'H':
    case 'I': parts.moment.has_time = true; return in.number(least, 2, parts.hour);
    case 'M': return in.number(least, 2, parts.minute);
    case 'S': return in.number(least, 2, parts.second);
    case 'f': return in.fraction(parts.moment.nanoseconds);
    case 'p': return in.half_of_day(parts.afternoon.emplace());
    case 'z': return in.offset(parts.moment);
    case 's': return in.big_number(parts.since_epoch.emplace());
    default:
      if (item.byte != ' ') return in.skip(item.byte);
      in.skip_spaces();
      return true;
  }
}

std::optional<Moment> DateFormat::read(std::string_view text) const {
  DateScanner in(text);
  Parts parts;
  in.skip_spaces();
  for (const Item& item : items_) {
    if (!read_item(item, in, parts)) return std::nullopt;
  }
  in.skip_spaces();
  Moment& moment = parts.moment;
  bool good = in.at_end() && is_valid(moment.date);
  if (parts.since_epoch) {
    // The fraction of a negative count would run backwards.
    good = good && moment.set_clock_seconds(*parts.since_epoch) &&
           (moment.nanoseconds == 0 || text.find('-') == std::string_view::npos);
    moment.has_time = true;
  } else if (moment.has_time) {
    good = good && set_time(moment, parts.hour, parts.minute, parts.second, parts.afternoon);
  }
  if (parts.day_of_year) {
    const int year = moment.date.year;
    moment.date = civil_from_days(moment.days() + *parts.day_of_year - 1);
    good = good && moment.date.year == year;
  }
  return good ? std::optional(moment) : std::nullopt;
}

char* DateFormat::write(const Moment& moment, char* out) const {
  const CivilDate date = moment.date;
  const int hour = moment.seconds / 3600;
  for (const Item& item : items_) {
    const auto number = [&](int value, int width) { out = write_number(out, value, width, item.padded); };
    switch (item.code) {
      case 'Y': number(date.year, 4); break;
      case 'y': number(date.year % 100, 2); break;
      case 'm': number(date.month, 2); break;
      case 'b':
      case 'B': out = write_name(out, kMonthNames[date.month - 1], item.code == 'B'); break;
      case 'd': number(date.day, 2); break;
      case 'e':
        if (date.day < 10 && item.padded) *out++ = ' ';
        number(date.day, date.day < 10 ? 1 : 2);
        break;
      case 'j': number(day_of_year(date), 3); break;
      case 'a':
      case 'A': out = write_name(out, kWeekdayNames[moment.weekday()], item.code == 'A'); break;
      case 'H': number(hour, 2); break;
      case 'I': number((hour + 11) % 12 + 1, 2); break;
      case 'p': out = write_name(out, hour < 12 ? "AM" : "PM", true); break;
      case 'M': number(moment.seconds / 60 % 60, 2); break;
      case 'S': number(moment.seconds % 60, 2); break;
      case 'f': out = write_number(out, moment.nanoseconds / 1000, 6, true); break;
      case 'z':
        if (!moment.has_offset) break;
        *out = moment.offset < 0 ? '-' : '+';
        out =
            write_number(out + 1, std::abs(moment.offset) / 60 * 100 + std::abs(moment.offset) % 60, 4, true);
        break;
      case 's': out = std::to_chars(out, out + 20, moment.utc_seconds()).ptr; break;
      case 'u': number(moment.weekday() + 1, 1); break;
      case 'w': number((moment.weekday() + 1) % 7, 1); break;
      case 'q': number((date.month + 2) / 3, 1); break;
      case 'V': number((day_of_year(thursday_of(moment)) + 6) / 7, 2); break;
      case 'G': number(thursday_of(moment).year, 4); break;
      default: *out++ = item.byte;
    }
  }
  return out;
}

}  // namespace wring
