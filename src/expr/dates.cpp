// The date functions. Dates are ISO text, read anew by each function.
#include <algorithm>

#include "base/message.h"
#include "data/date_arithmetic.h"
#include "data/date_format.h"
#include "expr/function.h"
#include "expr/makers.h"

namespace wring {
namespace {

constexpr size_t kMaxMomentSize = kMaxDatetimeSize + 6;

// The formats that would read `text`, for a message.
std::string fitting_formats(std::string_view text) {
  std::string result;
  for (const char separator : {'/', '-', '.', ' '}) {
    for (std::string format :
         {"%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d/%b/%y", "%Y/%m", "%b/%Y"}) {
      std::replace(format.begin(), format.end(), '/', separator);
      for (const char* time : {"", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"}) {
        const bool separated = separator != ' ' || format.find('b') != std::string::npos;
        if (!separated || !DateFormat(format + time, DateFormat::Use::reading, {}).read(text)) continue;
        result += fmt::format("{}date(x, \"{}{}\")", result.empty() ? "" : " or ", format, time);
      }
    }
  }
  return result;
}

[[noreturn]] void throw_not_date(const Field& field, size_t row, const ColumnInfo& column) {
  const std::string formats = fitting_formats(field.view());
  if (!formats.empty()) {
    throw RowError(row, "{}, and wring does not guess what such a date means; give its format: {}",
                   describe_value(column, field), formats);
  }
  throw RowError(
      row,
      "{}, which is not a date that wring can read; give its format, as in date(x, \"%d/%m/%Y\"), or if it "
      "means missing, use read missing={}",
      describe_value(column, field), show(field.view()));
}

// `field` is not missing.
Moment moment_of(const Field& field, size_t row, const ColumnInfo& column) {
  if (const auto moment = read_moment(field.view())) [[likely]]
    return *moment;
  throw_not_date(field, row, column);
}

void require_in_range(bool in_range, size_t row, const Field& field, const ColumnInfo& column) {
  if (!in_range)
    throw RowError(row, "{}, and the result lies outside the years 0000 to 9999",
                   describe_value(column, field));
}

char* write_moment(char* out, const Moment& moment) {
  out = write_date(out, moment.date);
  if (!moment.has_time) return out;
  out = write_time(store(out, 'T'), moment.seconds, moment.nanoseconds);
  if (!moment.has_offset) return out;
  if (moment.offset == 0) return store(out, 'Z');
  // Hours and minutes only.
  return write_time(store(out, moment.offset < 0 ? '-' : '+'), std::abs(moment.offset) * 60) - 3;
}

// Writes compute(row), an optional Moment, for each value that is not missing.
template <class Compute>
void write_moments(Values<Field> fields, size_t count, Arena& arena, Field* out, const Compute& compute) {
  char* next = arena.text(count * kMaxMomentSize);
  for (size_t i = 0; i < count; ++i) {
    const std::optional<Moment> moment = fields[i].missing() ? std::nullopt : std::optional(compute(i));
    char* end = moment ? write_moment(next, *moment) : next;
    out[i] = Field(std::string_view(next, end));
    next = end;
  }
  arena.shrink_to(next);
}

ExprPtr make_date_node(const Call& call, Kernel<Field> kernel) {
  ExprNode::Traits traits = call.traits(Type::field);
  traits.date = true;
  return make_node(std::move(traits), std::move(kernel));
}

DateUnit unit_of(const Call& call, size_t index) {
  if (index >= call.size()) return kDateUnits[0];
  const std::string_view given = call[index].constant_text("the unit");
  std::vector<std::string> names;
  for (const DateUnit& unit : kDateUnits) {
    names.emplace_back(unit.name);
    if (equal_ignoring_case(given, names.back()) || equal_ignoring_case(given, names.back() + 's'))
      return unit;
  }
  throw ProgramError(call[index].span, "no unit named {}{}", show(given), suggest(given, names));
}

// SQL has the unit first.
void refuse_unit_first(const Call& call) {
  for (const DateUnit& unit : kDateUnits) {
    if (call.tree.arguments[0].kind != ast::Expr::Kind::string ||
        !equal_ignoring_case(call.tree.arguments[0].text, unit.name))
      continue;
    throw ProgramError(call[0].span, "the unit comes last: {}", find_function(call.tree.text)->syntax);
  }
}

ExprPtr make_reader(const Call& call, bool with_time) {
  std::vector<DateFormat> formats;
  std::string listed;
  for (size_t k = 1; k < call.size(); ++k) {
    const std::string_view format = call[k].constant_text("the format");
    formats.emplace_back(format, DateFormat::Use::reading, call[k].span);
    listed += (k > 1 ? " or " : "") + show(format);
  }
  return make_date_node(call, [=, value = call[0]](const Batch& batch, Arena& arena, Field* out) {
    const Values<Field> fields = value.fields(batch, arena);
    const auto read = [&](size_t i) {
      if (formats.empty()) return moment_of(fields[i], i, value.info);
      for (const DateFormat& format : formats) {
        if (const auto moment = format.read(fields[i].view())) return *moment;
      }
      throw RowError(i,
                     "{}, which is not a date in the format {}; add a format that fits, or if it means "
                     "missing, use read missing={}",
                     describe_value(value.info, fields[i]), listed, show(fields[i].view()));
    };
    write_moments(fields, batch.size, arena, out, [&](size_t i) {
      Moment moment = read(i);
      if (with_time && moment.offset != 0)
        require_in_range(moment.set_clock_seconds(moment.utc_seconds()), i, fields[i], value.info);
      moment.has_time = with_time;
      moment.has_offset = false;
      return moment;
    });
  });
}

template <class Part>
ExprPtr make_part(const Call& call, Part part) {
  return call.number([value = call[0], part](const Batch& batch, Arena& arena, Number* out) {
    const Values<Field> fields = value.fields(batch, arena);
    for (size_t i = 0; i < batch.size; ++i) {
      out[i] = fields[i].missing() ? Number() : Number::integer(part(moment_of(fields[i], i, value.info)));
    }
  });
}

}  // namespace

ExprPtr make_date(const Call& call) { return make_reader(call, false); }
ExprPtr make_datetime(const Call& call) { return make_reader(call, true); }

ExprPtr make_year(const Call& call) {
  return make_part(call, [](const Moment& moment) { return moment.date.year; });
}

ExprPtr make_month(const Call& call) {
  return make_part(call, [](const Moment& moment) { return moment.date.month; });
}

ExprPtr make_day(const Call& call) {
  return make_part(call, [](const Moment& moment) { return moment.date.day; });
}

ExprPtr make_weekday(const Call& call) {
  return make_part(call, [](const Moment& moment) { return moment.weekday() + 1; });
}

ExprPtr make_date_add(const Call& call) {
  refuse_unit_first(call);
  return make_date_node(call, [value = call[0], amount = call.whole(1, WholeArgument::Range::any),
                               unit = unit_of(call, 2)](const Batch& batch, Arena& arena, Field* out) {
    const Values<Field> fields = value.fields(batch, arena);
    const Values<int64_t> amounts = amount.values(batch, arena);
    write_moments(fields, batch.size, arena, out, [&](size_t i) -> std::optional<Moment> {
      Moment moment = moment_of(fields[i], i, value.info);
      if (amounts[i] == WholeArgument::kMissing) return std::nullopt;
      require_in_range(advance(moment, amounts[i], unit), i, fields[i], value.info);
      return moment;
    });
  });
}

ExprPtr make_date_diff(const Call& call) {
  refuse_unit_first(call);
  return call.number([end = call[0], start = call[1], unit = unit_of(call, 2)](const Batch& batch,
                                                                               Arena& arena, Number* out) {
    const Values<Field> ends = end.fields(batch, arena);
    const Values<Field> starts = start.fields(batch, arena);
    for (size_t i = 0; i < batch.size; ++i) {
      out[i] = Number();
      if (ends[i].missing() || starts[i].missing()) continue;
      const Moment last = moment_of(ends[i], i, end.info);
      out[i] = Number::integer(complete_units(last, moment_of(starts[i], i, start.info), unit));
    }
  });
}

ExprPtr make_date_trunc(const Call& call) {
  refuse_unit_first(call);
  return make_date_node(
      call, [value = call[0], unit = unit_of(call, 1)](const Batch& batch, Arena& arena, Field* out) {
        const Values<Field> fields = value.fields(batch, arena);
        write_moments(fields, batch.size, arena, out, [&](size_t i) {
          Moment moment = moment_of(fields[i], i, value.info);
          require_in_range(truncate(moment, unit), i, fields[i], value.info);
          return moment;
        });
      });
}

ExprPtr make_format_date(const Call& call) {
  const DateFormat format(call[1].constant_text("the format"), DateFormat::Use::writing, call[1].span);
  return call.text([value = call[0], format, name = ast::describe(call.tree)](const Batch& batch,
                                                                              Arena& arena, Field* out) {
    const Values<Field> fields = value.fields(batch, arena);
    TextRoom room(arena, name);
    for (size_t i = 0; i < batch.size; ++i) {
      out[i] = Field();
      if (fields[i].missing()) continue;
      char* begin = room.take(format.max_size(), i);
      char* end = format.write(moment_of(fields[i], i, value.info), begin);
      room.give_back(end, begin + format.max_size() - end);
      out[i] = Field(std::string_view(begin, end));
    }
  });
}

}  // namespace wring
