#include "expr/function.h"
#include "expr/makers.h"
#include "expr/scrub_fields.h"

namespace wring {
namespace {

constexpr const char* kAcross = "Across records";

constexpr FunctionInfo kFunctions[] = {
    {"if", "Choice", "if(test, a[, b])",
     "Gives a where the test holds, and otherwise b, or missing without b.", 2, 3, make_case},
    {"case", "Choice", "case(test1, a, test2, b, ...[, otherwise])",
     "Gives the value after the first test that holds, or else the last unpaired value, or missing.", 2,
     kAnyNumber, make_case},
    {"coalesce", "Choice", "coalesce(x, ...)", "Gives the first value that is not missing.", 1, kAnyNumber,
     make_coalesce},
    {"is_missing", "Choice", "is_missing(x)", "Tests whether x is empty.", 1, 1, make_is_missing},
    {"is_number", "Choice", "is_number(x)",
     "Tests whether arithmetic can read x as a number; false for missing.", 1, 1, make_is_number},

    {"number", "Numbers", "number(x[, otherwise])",
     "Reads a number, also from $1,234.50, (5) and 5-; other text gives otherwise, or without it stops the "
     "run.",
     1, 2, make_number},
    {"round", "Numbers", "round(x[, places])",
     "Rounds half away from zero to exactly that many places (default 0; -2 rounds to hundreds).", 1, 2,
     make_round},
    {"abs", "Numbers", "abs(x)", "Gives x without its sign.", 1, 1, make_abs},
    {"floor", "Numbers", "floor(x[, places])",
     "Rounds towards minus infinity, to that many places (default 0).", 1, 2, make_floor},
    {"ceil", "Numbers", "ceil(x[, places])", "Rounds towards plus infinity, to that many places (default 0).",
     1, 2, make_ceil},
    {"sqrt", "Numbers", "sqrt(x)", "Gives the square root, or missing for a negative x.", 1, 1, make_sqrt},
    {"exp", "Numbers", "exp(x)", "Gives e to the power x.", 1, 1, make_exp},
    {"ln", "Numbers", "ln(x)", "Gives the natural logarithm, or missing unless x is above zero.", 1, 1,
     make_ln},
    {"pow", "Numbers", "pow(x, y)",
     "Gives x to the power y: exact for a whole y from 0 while it fits 38 digits, and missing where it is "
     "undefined.",
     2, 2, make_pow},
    {"least", "Numbers", "least(x, ...)",
     "Gives the smallest of its values as it was written, skipping missing ones.", 1, kAnyNumber, make_least},
    {"greatest", "Numbers", "greatest(x, ...)",
     "Gives the largest of its values as it was written, skipping missing ones.", 1, kAnyNumber,
     make_greatest},
    {"format", "Numbers", "format(x, \"%.2f\")",
     "Writes a number as text in the style of printf, with %d, %f, %e, %g or %x; the flag , groups "
     "thousands.",
     2, 2, make_format},

    {"text", "Text", "text(x)",
     "Gives x as text, which compares and sorts by bytes even if it looks like a number. A column that is "
     "set to it is an ordinary one.",
     1, 1, make_text},
    {"length", "Text", "length(x)", "Counts characters; 0 for missing.", 1, 1, make_length},
    {"upper", "Text", "upper(x)", "Changes letters of any script to upper case.", 1, 1, make_upper},
    {"lower", "Text", "lower(x)", "Changes letters of any script to lower case.", 1, 1, make_lower},
    {"trim", "Text", "trim(x[, characters])",
     "Removes white space, or any of the given characters, from both ends.", 1, 2, make_trim},
    {"substr", "Text", "substr(x, start[, length])",
     "Gives the characters from start, counted from 1 or back from -1, to the end or for that length.", 2, 3,
     make_substr},
    {"concat", "Text", "concat(x, ...)", "Joins values; a missing one adds nothing.", 1, kAnyNumber,
     make_concat},
    {"contains", "Text", "contains(x, part)", "Tests whether part occurs in x, in the same letter case.", 2,
     2, make_contains},
    {"starts_with", "Text", "starts_with(x, part)", "Tests whether x starts with part.", 2, 2,
     make_starts_with},
    {"ends_with", "Text", "ends_with(x, part)", "Tests whether x ends with part.", 2, 2, make_ends_with},
    {"split_part", "Text", "split_part(x, separator, n)",
     "Gives the nth piece between separators, counted from 1 or back from -1, or missing if there is none.",
     3, 3, make_split_part},
    {"replace", "Text", "replace(x, old, new)", "Replaces every occurrence of the text old.", 3, 3,
     make_replace},
    {"regex_replace", "Text", "regex_replace(x, regex, new)",
     "Replaces every match; in new, \\1 to \\9 stand for groups and \\0 for the match.", 3, 3,
     make_regex_replace},
    {"regex_extract", "Text", "regex_extract(x, regex[, group])",
     "Gives a group of the first match (by default the first group, or the whole match if there is none), or "
     "missing.",
     2, 3, make_regex_extract},
    {"lpad", "Text", "lpad(x, width[, fill])",
     "Pads on the left to width characters, with spaces by default; longer and missing values stay as they "
     "are.",
     2, 3, make_lpad},
    {"rpad", "Text", "rpad(x, width[, fill])",
     "Pads on the right to width characters, with spaces by default; longer and missing values stay as they "
     "are.",
     2, 3, make_rpad},
    {"hex", "Text", "hex(x)", "Gives any bytes as upper-case hex digits, two for each.", 1, 1, make_hex},
    {"unhex", "Text", "unhex(x)", "Gives the bytes that pairs of hex digits stand for.", 1, 1, make_unhex},
    {"scrub", "Text", "scrub(x, drop=\"CLASSES\" | keep=\"CLASSES\")",
     "Removes or replaces characters by class, such as bad, digit or 0xC9.", 1, 1, make_scrub, scrub_options},
    {"hash", "Text", "hash(x)",
     "Gives the 128-bit XXH3 hash of any bytes as 32 hex digits; it is not cryptographic, and missing stays "
     "missing.",
     1, 1, make_hash},

    {"date", "Dates", "date(x[, format, ...])",
     "Reads an unambiguous date, or one in the first format that fits, such as \"%d/%m/%Y\", and gives "
     "2024-01-31.",
     1, kAnyNumber, make_date},
    {"datetime", "Dates", "datetime(x[, format, ...])",
     "Reads as date does and gives 2024-01-31T13:05:00; a time with an offset becomes UTC.", 1, kAnyNumber,
     make_datetime},
    {"year", "Dates", "year(d)", "Gives a date's year.", 1, 1, make_year},
    {"month", "Dates", "month(d)", "Gives a date's month, from 1 to 12.", 1, 1, make_month},
    {"day", "Dates", "day(d)", "Gives a date's day of the month.", 1, 1, make_day},
    {"weekday", "Dates", "weekday(d)", "Gives a date's day of the week, from 1 for Monday to 7 for Sunday.",
     1, 1, make_weekday},
    {"date_add", "Dates", "date_add(d, n[, unit])",
     "Adds n of \"day\" (the default), \"week\", \"month\", \"quarter\", \"year\", \"hour\", \"minute\" or "
     "\"second\"; a day that the month lacks becomes its last.",
     2, 3, make_date_add},
    {"date_diff", "Dates", "date_diff(end, start[, unit])",
     "Gives end minus start in complete units, which are those of date_add.", 2, 3, make_date_diff},
    {"date_trunc", "Dates", "date_trunc(d, unit)",
     "Gives the start of the unit that holds d; the units are those of date_add, and weeks start on Monday.",
     2, 2, make_date_trunc},
    {"format_date", "Dates", "format_date(d, format)",
     "Writes a date in a format such as \"%d %b %Y\", with English names.", 2, 2, make_format_date},

    {"row_number", kAcross, "row_number()", "Numbers each key's records from 1.", 0, 0, nullptr},
    {"is_first", kAcross, "is_first()", "Tests whether this is its key's first record.", 0, 0, nullptr},
    {"is_last", kAcross, "is_last()",
     "Tests whether this is its key's last record; each key's records must be together.", 0, 0, nullptr},
    {"lag", kAcross, "lag(x[, n])", "Gives x from n (default 1) of the key's records earlier, or missing.", 1,
     2, nullptr},
    {"lead", kAcross, "lead(x[, n])",
     "Gives x from n (default 1) records later, or missing; each key's records must be together.", 1, 2,
     nullptr},
    {"cumsum", kAcross, "cumsum(x)", "Gives the sum of x over the key's records so far.", 1, 1, nullptr},
    {"cummin", kAcross, "cummin(x)", "Gives the smallest x in the key's records so far.", 1, 1, nullptr},
    {"cummax", kAcross, "cummax(x)", "Gives the largest x in the key's records so far.", 1, 1, nullptr},
    {"fill", kAcross, "fill(x)", "Gives x, or where it is missing, the key's latest x that was not.", 1, 1,
     nullptr},
};

}  // namespace

std::span<const FunctionInfo> function_table() { return kFunctions; }

const FunctionInfo* find_function(std::string_view name) {
  for (const FunctionInfo& function : kFunctions) {
    if (name == function.name) return &function;
  }
  return nullptr;
}

}  // namespace wring
