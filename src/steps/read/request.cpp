#include "steps/read/request.h"

#include <algorithm>

#include "base/message.h"
#include "filters/scrub.h"
#include "format/line_ends.h"
#include "io/encoding.h"
#include "steps/read.h"

namespace wring {
namespace {

constexpr OptionInfo kOptions[] = {
    {"format", "NAME",
     "csv, tsv, psv, jsonl, json, lines, sas7bdat or xpt; by default from the name, then the content"},
    {"delimiter", "CHAR", "the separator; comma, semicolon, tab and | are detected"},
    {"quote", "CHAR", "the quote character, or none"},
    {"escape", "CHAR", "makes the quote, separator or line end after it data"},
    {"comment", "TEXT", "skip lines that start with this"},
    {"trim", "true", "drop spaces around fields"},
    {"blank", "keep", "keep blank lines and rows of bare separators, as records of missing values"},
    {"skip", "N", "lines above the header"},
    {"header", "false", "the first line is a record; columns are column1, column2, ..."},
    {"names", "\"a,b\"", "column names for a file without a header; in JSON, the keys to read"},
    {"encoding", "NAME", "any name that iconv knows"},
    {"decimal", "CHAR", "the decimal mark"},
    {"missing", "\"NA,N/A\"", "texts that mean missing"},
    {"short", "missing", "give short records missing values"},
    {"scrub", "CLASSES", "drop these characters before parsing"},
    {"rejects", "PATH", "write bad records there, instead of stopping"},
    {"max_rejects", "N", "stop after all if there are more"},
    {"member", "GLOB", "which of an archive's members"},
    {"source", "NAME", "add a last column that names the file"},
    {"union", "true", "take the columns of all files, and in JSON the keys of all records"},
    {"fixed", "\"NAME FROM-TO [TYPE], ...\"", "fixed columns; types are number, packed, zoned and binary"},
    {"copybook", "PATH", "fixed columns from a COBOL layout"},
    {"lrecl", "N", "records have N bytes and no line ends"},
    {"recfm", "f|v|vb", "records have one length, or each a descriptor; with vb, their blocks too"},
    {"unit", "bytes|chars", "what fixed positions count"},
};

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  for (size_t begin = 0; begin <= text.size();) {
    const size_t end = std::min(text.find(',', begin), text.size());
    std::string_view item = text.substr(begin, end - begin);
    item.remove_prefix(std::min(item.find_first_not_of(' '), item.size()));
    items.emplace_back(item.substr(0, item.find_last_not_of(' ') + 1));
    begin = end + 1;
  }
  return items;
}

void apply_dialect(const Options& given, CsvOptions& csv) {
  CsvDialect& dialect = csv.dialect;
  csv.delimiter = given.character("delimiter");
  if (const auto quote = given.text("quote")) {
    dialect.quote =
        quote->empty() || equal_ignoring_case(*quote, "none") ? std::nullopt : given.character("quote");
  }
  dialect.escape = given.character("escape");
  if (dialect.escape == dialect.quote) dialect.escape.reset();
  dialect.comment = given.text("comment").value_or("");
  if (given.flag("trim").value_or(false)) dialect.spaces = CsvDialect::Spaces::all;
  for (const char* name : {"delimiter", "quote", "escape", "comment"}) {
    check_option(given, name, [&](const std::string& value) {
      if (std::ranges::any_of(value, ends_line)) throw UsageError("{}= cannot be a line end", name);
    });
  }
  if (csv.delimiter && (csv.delimiter == dialect.quote || csv.delimiter == dialect.escape)) {
    throw ProgramError(given.find("delimiter")->span,
                       "the separator must differ from the quote and the escape");
  }
}

void apply_header(const Options& given, CsvOptions& csv) {
  csv.skip = given.count("skip");
  check_option(given, "names", [&](const std::string& list) {
    csv.names = unique_names(split_list(list));
    if (csv.names.size() > kMaxColumns) throw UsageError("names= is over the limit of 100,000 columns");
  });
  csv.header = given.flag("header").value_or(csv.names.empty());
}

void apply_format(const Options& given, ReadRequest& request) {
  std::vector<std::string> names;
  for (const InputFormat& format : input_formats()) names.emplace_back(format.name);
  if (const auto index = given.choice("format", names)) request.format = &input_formats()[*index];
  // A file's name is only a hint of its separator, but these formats state it.
  std::optional<char>& delimiter = request.options.csv.delimiter;
  if (request.format != nullptr && !delimiter) {
    if (request.format->open == open_tsv) delimiter = '\t';
    if (request.format->open == open_psv) delimiter = '|';
  }
  check_option(given, "format", [&](const std::string&) {
    const bool has_layout = given.find("fixed") != nullptr || given.find("copybook") != nullptr;
    if (has_layout != (request.format->open == open_fixed)) {
      throw UsageError("format=fixed needs fixed= or copybook=, which suit no other format");
    }
  });
}

}  // namespace

std::span<const OptionInfo> read_options() { return kOptions; }

void check_option(const Options& given, std::string_view name,
                  const std::function<void(const std::string&)>& check) {
  const ast::Text* value = given.find(name);
  try {
    if (value != nullptr) check(value->value);
  } catch (const ProgramError&) {
    throw;
  } catch (const UsageError& error) {
    throw ProgramError(value->span, "{}", error.what());
  }
}

void apply_read_options(const Options& given, ReadRequest& request) {
  FormatOptions& options = request.options;
  apply_dialect(given, options.csv);
  apply_header(given, options.csv);
  options.keeps_blank = given.choice("blank", {"skip", "keep"}) == 1U;
  options.pads_short = given.choice("short", {"stop", "missing"}) == 1U;
  if (const auto list = given.text("missing")) options.missing = split_list(*list);
  options.encoding = given.text("encoding");
  check_option(given, "encoding", check_encoding);
  if (const auto mark = given.choice("decimal", {".", ",", "point", "comma"})) {
    options.decimal_mark = *mark % 2 == 0 ? '.' : ',';
    options.csv.seeks_decimal_mark = false;
  }
  request.scrub = given.text("scrub");
  check_option(given, "scrub", [](const std::string& classes) { return Scrubber({.drop = classes}); });
  request.member = given.text("member");
  request.unites = given.flag("union").value_or(false);
  if (const ast::Text* name = given.find("source")) request.source_column = *name;
  if (const ast::Text* path = given.find("rejects")) request.rejects = *path;
  request.max_rejects = given.count("max_rejects").value_or(kUnlimited);
  check_option(given, "max_rejects", [&](const std::string&) {
    if (!request.rejects)
      throw UsageError("max_rejects= needs rejects=PATH, so that no record is dropped unseen");
  });
  apply_format(given, request);
  apply_layout_options(given, request);
}

}  // namespace wring
