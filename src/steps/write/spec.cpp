#include "steps/write/spec.h"

#include <unistd.h>

#include <algorithm>

#include "base/message.h"
#include "io/encoding.h"
#include "steps/write.h"

namespace wring {
namespace {

constexpr OptionInfo kOptions[] = {
    {"format", "NAME",
     "csv, tsv, psv, jsonl, json, table, markdown, excel or fixed; by default from the name."},
    {"compress", "CODEC", "none, gzip, zstd, bzip2, xz, lz4 or zip; by default from the name."},
    {"level", "N", "The compression level."},
    {"delimiter", "CHAR", "The separator."},
    {"header", "BOOL", "false leaves out the column names."},
    {"encoding", "NAME", "Any encoding that iconv knows; by default UTF-8."},
    {"eol", "lf|crlf", "The line end."},
    {"fixed", "LAYOUT", "Fixed columns: \"NAME FROM-TO [TYPE[.DECIMALS]], ...\"."},
    {"lrecl", "N", "With fixed=, records of N bytes without line ends."},
    {"unit", "bytes|chars", "What the positions in fixed= count."},
    {"rows", "N", "Start the next {part} after N records."},
    {"size", "SIZE", "Keep each {part} within SIZE, before compression."},
};

// Their readers would choke on the CSV that an unknown suffix gets.
constexpr std::string_view kForeignSuffixes = ".parquet .xlsx .xls .sas7bdat .xpt .7z .tar .tgz";

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool has_suffix_among(std::string_view path, std::string_view suffixes) {
  const size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) return false;
  for (size_t start = 0; start < suffixes.size();) {
    const size_t end = std::min(suffixes.find(' ', start), suffixes.size());
    if (equal_ignoring_case(path.substr(dot), suffixes.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

void refuse(const Options& options, std::string_view name, std::string_view why) {
  if (const ast::Text* given = options.find(name)) throw ProgramError(given->span, "{}= {}", name, why);
}

// Runs `check`, and puts a caret under the option if it complains.
template <class Check>
void with_option(const Options& options, std::string_view name, const Check& check) {
  const ast::Text* given = options.find(name);
  try {
    if (given != nullptr) check(given->value);
  } catch (const UsageError& error) {
    throw ProgramError(given->span, "{}", error.what());
  }
}

void read_compression(WriteSpec& spec, const Options& options) {
  with_option(options, "compress",
              [&](const std::string& name) { spec.compression.codec = parse_codec(name); });
  if (spec.compression.codec == Codec::none) {
    refuse(options, "level", "needs compression: end the name in .gz or .zst, or give compress=");
  }
  if (const auto level = options.count("level")) spec.compression.level = std::min<uint64_t>(*level, 1000);
  with_option(options, "level", [&](const std::string&) { check_level(spec.compression); });
}

void read_amounts(WriteSpec& spec, const Options& options) {
  spec.rows_per_part = options.count("rows");
  spec.bytes_per_part = options.size("size");
  if (spec.rows_per_part == 0U) refuse(options, "rows", "must be at least 1");
  if (spec.bytes_per_part == 0U) refuse(options, "size", "must be at least 1");
}

const OutputFormat* stdout_format(const Invocation& invocation) {
  if (!invocation.stdout_format) return nullptr;
  const std::string& name = *invocation.stdout_format;
  const OutputFormat* format = find_output_format(name);
  if (format == nullptr) {
    throw UsageError("--to knows no format {}{}", show(name), suggest(name, output_format_names()));
  }
  return format;
}

// Null if nothing names one.
const OutputFormat* named_format(const std::string& plain_name, Span span, const Options& options) {
  if (const auto index = options.choice("format", output_format_names())) return &output_formats()[*index];
  if (options.find("fixed") != nullptr) return find_output_format("fixed");
  for (const OutputFormat& format : output_formats()) {
    if (has_suffix_among(plain_name, format.suffixes)) return &format;
  }
  if (has_suffix_among(plain_name, kForeignSuffixes)) {
    throw ProgramError(span, "cannot write {} files; end the name in .csv, .tsv or .jsonl, or give format=",
                       plain_name.substr(plain_name.rfind('.')));
  }
  return nullptr;
}

void read_encoder_options(WriteSpec& spec, Span span, const Options& options) {
  const std::string_view format = spec.format->name;
  const std::string misplaced = fmt::format("does not apply to format {}", format);
  if (!spec.format->delimited) refuse(options, "delimiter", misplaced);
  if (format == "table") {
    for (const char* name : {"encoding", "size"}) refuse(options, name, misplaced);
    if (spec.splits_by_value())
      throw ProgramError(span, "a table cannot be split by value; try format=markdown");
  }
  if (format != "fixed") {
    for (const char* name : {"fixed", "lrecl", "unit"}) refuse(options, name, misplaced);
  } else if (options.find("fixed") == nullptr) {
    throw ProgramError(span, "format fixed needs a layout, such as fixed=\"id 1-6, name 7-30\"");
  }

  spec.delimiter = options.character("delimiter");
  if (spec.delimiter && std::string_view("\"\n\r").find(*spec.delimiter) != std::string_view::npos) {
    refuse(options, "delimiter", "cannot be a quote or a line end");
  }
  if (!spec.delimiter && spec.format->delimiter != 0) spec.delimiter = spec.format->delimiter;

  EncoderOptions& encoder = spec.encoder;
  encoder.header = options.flag("header").value_or(true);
  encoder.crlf = options.choice("eol", {"lf", "crlf"}) == 1U;
  with_option(options, "encoding", [&](const std::string& name) {
    check_encoding(name);
    if (!equal_ignoring_case(name, "utf-8") && !equal_ignoring_case(name, "utf8")) encoder.encoding = name;
  });
  if (const ast::Text* layout = options.find("fixed")) encoder.fixed = *layout;
  encoder.record_length = options.count("lrecl");
  encoder.widths_in_characters = options.choice("unit", {"bytes", "chars"}) == 1U;
}

}  // namespace

std::span<const OptionInfo> write_options() { return kOptions; }

WriteSpec make_write_spec(OutputSpec::Kind kind, const ast::Text& target, const Options& options,
                          const Invocation& invocation) {
  const bool is_path = kind == OutputSpec::Kind::path;
  if (target.value.empty()) throw ProgramError(target.span, "the {} is empty", is_path ? "path" : "command");
  WriteSpec spec;
  spec.output = {kind, target.value, is_path ? std::vector<std::string>() : invocation.environment()};
  read_amounts(spec, options);

  std::string plain_name;
  if (is_path) {
    spec.pattern = PathPattern(target, spec.splits_by_amount());
    if (!spec.splits()) spec.output.text = spec.pattern.literal();
    plain_name = target.value;
    spec.compression.codec = take_codec_suffix(plain_name);
  }
  if (!spec.pattern.has_part()) {
    for (const char* name : {"rows", "size"}) {
      refuse(options, name, "needs {part} in the path, as in \"part-{part}.csv\"");
    }
  }
  read_compression(spec, options);

  const OutputFormat* requested_for_stdout = stdout_format(invocation);
  spec.format = named_format(plain_name, target.span, options);
  if (is_path && target.value == "-") {
    spec.encoder.terminal = spec.compression.codec == Codec::none && isatty(STDOUT_FILENO) != 0;
    if (spec.format == nullptr) spec.format = requested_for_stdout;
    const bool wants_text_file = options.find("delimiter") != nullptr || options.find("encoding") != nullptr;
    if (spec.format == nullptr && spec.encoder.terminal && !wants_text_file) {
      spec.format = find_output_format("table");
    }
  }
  spec.keeps_tabs = spec.format == nullptr;
  if (spec.format == nullptr) spec.format = find_output_format("csv");
  read_encoder_options(spec, target.span, options);
  return spec;
}

std::unique_ptr<Encoder> WriteSpec::make_encoder(const Schema& schema) const {
  EncoderOptions options = encoder;
  options.delimiter = delimiter.value_or(schema.delimiter == '\t' && !keeps_tabs ? ',' : schema.delimiter);
  return wring::make_encoder(*format, schema, options);
}

std::string WriteSpec::member_name(const std::string& path) const {
  std::string name(output.kind == OutputSpec::Kind::path && path != "-" ? base_name(path) : "data");
  take_codec_suffix(name);
  const std::string_view suffixes = format->suffixes;
  if (name.find('.') == std::string::npos) name += suffixes.substr(0, suffixes.find(' '));
  return name;
}

}  // namespace wring
