#include "expr/unknown.h"

#include "base/message.h"
#include "base/translation.h"
#include "data/character.h"
#include "expr/aggregate.h"
#include "expr/function.h"
#include "lang/lexer.h"

namespace wring {
namespace {

// From SAS, SQL, spreadsheets, R, pandas and Miller.
constexpr Translation kTranslations[] = {
    {" upcase ucase toupper to_upper uppercase ", "upper(x)"},
    {" lowcase lcase tolower to_lower lowercase ", "lower(x)"},
    {" strip btrim trimws trimn ", "trim(x)"},
    {" ltrim lstrip ", "trim(x), or regex_replace(x, \"^ +\", \"\") for one end"},
    {" rtrim rstrip ", "trim(x), or regex_replace(x, \" +$\", \"\") for one end"},
    {" nvl ifnull coalescec fillna fill_null ", "coalesce(x, otherwise)"},
    {" isnull is_null isna is_na is.na isblank is_empty cmiss nmiss ", "is_missing(x)"},
    {" notnull is_not_null is_not_empty is_present ", "not is_missing(x)"},
    {" nullif ", "if(x != value, x)"},
    {" isnumber isnumeric is_numeric ", "is_number(x)"},
    {" len strlen lengthn nchar char_length ", "length(x)"},
    {" avg average ", "mean(x), in summarise"},
    {" stddev stdev sd stddev_samp ", "std(x), in summarise"},
    {" variance var_samp ", "var(x), in summarise"},
    {" n nrow size ", "count(), in summarise"},
    {" count_distinct n_distinct nunique n_unique ", "distinct(x), in summarise"},
    {" percentile pctl percentile_cont ", "quantile(x, 0.9), in summarise"},
    {" substring substrn mid slice ", "substr(x, start, length)"},
    {" left ", "substr(x, 1, n)"},
    {" right ", "substr(x, -n)"},
    {" cat cats catt catx concatenate concat_ws paste paste0 ", "concat(a, \"-\", b)"},
    {" scan split splitax ", "split_part(x, separator, n)"},
    {" tranwrd transtrn substitute ssub gssub ", "replace(x, old, new)"},
    {" regexp_replace gsub sub prxchange ", "regex_replace(x, regex, new)"},
    {" regexp_extract regexp_substr regextract ", "regex_extract(x, regex)"},
    {" regexp_like regexp_matches prxmatch grepl matches match like ", "x ~ \"regex\""},
    {" index find instr strpos ", "contains(x, part)"},
    {" compress ", "scrub(x, drop=\"space\"), or keep= with the classes to keep"},
    {" iif iff ifelse if_else ifn ifc ", "if(test, a, b)"},
    {" case_when ifs switch decode ", "case(test1, a, test2, b, otherwise)"},
    {" cast convert input to_number float value as.numeric ", "number(x), text(x) or date(x)"},
    {" str string to_string ", "text(x)"},
    {" put to_char sprintf printf fmtnum ", "format(x, \"%.2f\") or format_date(d, \"%d/%m/%Y\")"},
    {" int trunc truncate ", "floor(x), ceil(x) or round(x)"},
    {" ceiling ", "ceil(x)"},
    {" power ", "pow(x, y)"},
    {" mod ", "x % y"},
    {" log ", "ln(x)"},
    {" log10 log2 ", "ln(x) / ln(base)"},
    {" zfill ", "lpad(x, width, \"0\")"},
    {" md5 sha1 sha256 crc32 ", "hash(x), which is XXH3 and not cryptographic"},
    {" to_date strptime datepart as.date ", "date(x, \"%d/%m/%Y\")"},
    {" to_timestamp to_datetime timestamp ", "datetime(x, format)"},
    {" mdy make_date ", "date(concat(y, \"-\", m, \"-\", d))"},
    {" strftime date_format ", "format_date(d, format)"},
    {" intnx dateadd add_months ", "date_add(d, n, \"month\")"},
    {" intck datediff datedif ", "date_diff(end, start, \"day\")"},
    {" dayofweek dow ", "weekday(d)"},
    {" hour minute second quarter qtr week ", "format_date(d, \"%H\"), or \"%M\", \"%S\", \"%q\" or \"%V\""},
    {" today now current_date ", "$today, and run with --set today=$(date +%F)"},
    {" rownum rank monotonic ", "row_number()"},
    {" shift prev ", "lag(x)"},
    {" ffill ", "fill(x)"},
};

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    if (equal_ignoring_case(name, word)) return true;
  }
  return false;
}

std::string column_hint(const std::string& name, const Schema& schema) {
  if (is_one_of(name, {"null", "na", "nan", "none", "missing"}))
    return "; a missing value is \"\", and is_missing(x) tests for one";
  if (is_one_of(name, {"_n_", "nr"})) return "; add n = row_number() numbers the records";
  std::vector<std::string> spellings;
  for (const ColumnInfo& column : schema.columns) {
    spellings.push_back(spell_name(column.name));
    // Without backticks, unit-price reads as unit minus price.
    const bool cut_short = spellings.back() != column.name && column.name.size() > name.size() &&
                           column.name.starts_with(name) && !is_ascii_letter(column.name[name.size()]);
    if (cut_short) return fmt::format("; did you mean {}, with its backticks?", printable(spellings.back()));
  }
  std::string plain = suggest(name, schema.names());
  for (size_t i = 0; i < schema.size() && plain.ends_with('?'); ++i) {
    if (spellings[i] != schema[i].name && plain == "; did you mean " + printable(schema[i].name) + '?') {
      return "; did you mean " + printable(spellings[i]) + '?';
    }
  }
  return plain;
}

}  // namespace

void throw_unknown_function(const ast::Expr& call) {
  const std::string& name = call.text;
  std::vector<std::string> names;
  for (const AggregateInfo& aggregate : aggregate_table()) {
    names.emplace_back(aggregate.name);
    if (name != aggregate.name) continue;
    const char* instead =
        name == "min"   ? "; within a record, use least(a, b)"
        : name == "max" ? "; within a record, use greatest(a, b)"
        : name == "sum"
            ? "; for a running total use cumsum(x), and for a group's, join a view that summarises"
        : name == "missing" ? "; to test a value, use is_missing(x)"
                            : "; to give each record its group's, join a view that summarises";
    throw ProgramError(call.span,
                       "{}() is an aggregate: it belongs in summarise or pivot, outside other aggregates{}",
                       name, instead);
  }
  if (find_function(name) != nullptr) {
    throw ProgramError(call.span,
                       "{}() works across records: it belongs in add, set or where, as in add x = {}", name,
                       ast::describe(call));
  }
  const Span span{call.span.begin, call.span.begin + static_cast<uint32_t>(name.size())};
  if (const char* instead = translate(name, kTranslations))
    throw ProgramError(span, "no function named {}; write {}", name, instead);
  for (const FunctionInfo& function : function_table()) names.emplace_back(function.name);
  const std::string hint = suggest(name, names);
  throw ProgramError(span, "no function named {}{}", name,
                     hint.ends_with('?') ? hint : "; wring help lists them all");
}

void throw_unknown_column(const ast::Expr& column, const Schema& schema, bool compared) {
  const std::string name = printable(column.text);
  if (schema.size() == 0) throw ProgramError(column.span, "no column named {}: the input is empty", name);
  const std::string hint = column_hint(column.text, schema);
  const bool suggest_quotes = compared && hint.find("is_missing(x)") == std::string::npos;
  throw ProgramError(column.span, "no column named {}{}{}{}", name, schema.where_sought(),
                     suggest_quotes ? "; text goes in quotes, as in " + show(column.text) : "", hint);
}

}  // namespace wring
