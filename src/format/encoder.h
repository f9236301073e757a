// Output formats. A file is an encoder's header, its records and its footer; since records are encoded
// without regard to their neighbours, workers encode side by side.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/buffer.h"
#include "data/batch.h"
#include "data/schema.h"
#include "lang/ast.h"

namespace wring {

struct EncoderOptions {
  char delimiter = ',';
  bool header = true;
  bool crlf = false;
  bool terminal = false;
  std::optional<std::string> encoding;  // None is UTF-8.
  std::optional<ast::Text> fixed;
  std::optional<size_t> record_length;  // Fixed records have this size, and no line ends.
  bool widths_in_characters = false;

  std::string_view line_end() const { return crlf ? "\r\n" : "\n"; }
};

// The serial half of a format that must see records together. One per file.
class Pager {
 public:
  virtual ~Pager() = default;
  // Takes whole encoded records, and appends to `out` what is ready to show.
  virtual void add(std::string_view records, Buffer& out) = 0;
  virtual void flush(Buffer& out) = 0;
};

// One per thread.
class Encoder {
 public:
  virtual ~Encoder() = default;

  // Appends the records. If `ends` is given, it receives the size of `out` after each. A value that the
  // format cannot hold is a RowError, and leaves `out` unfinished.
  virtual void encode(const Batch& batch, Buffer& out, size_t* ends, Arena& arena) = 0;
  virtual bool can_fail() const { return false; }

  virtual std::string header() { return {}; }
  virtual std::string footer() { return {}; }
  // What every encoded record starts with, and a file's first must lose.
  virtual std::string separator() { return {}; }
  virtual std::unique_ptr<Pager> pager() const { return nullptr; }
};

// `schema` must outlive the encoder.
using MakeEncoder = std::unique_ptr<Encoder>(const Schema& schema, const EncoderOptions& options);

struct OutputFormat {
  const char* name;
  const char* suffixes;  // That choose it, separated by spaces.
  MakeEncoder* make;
  bool delimited = false;
  char delimiter = 0;  // 0 follows the input.
};

std::span<const OutputFormat> output_formats();
std::vector<std::string> output_format_names();
const OutputFormat* find_output_format(std::string_view name);

MakeEncoder make_delimited_encoder;
MakeEncoder make_excel_encoder;
MakeEncoder make_jsonl_encoder;
MakeEncoder make_json_encoder;
MakeEncoder make_table_encoder;
MakeEncoder make_markdown_encoder;
MakeEncoder make_fixed_encoder;

// The format's encoder, with its output in the encoding that `options` asks for.
std::unique_ptr<Encoder> make_encoder(const OutputFormat& format, const Schema& schema,
                                      const EncoderOptions& options);

// Every column's fields, indexed by column and then row. Computed numbers take `decimal_mark`.
const Field* const* all_fields(const Batch& batch, char decimal_mark, Arena& arena);

Batch single_record(std::span<const std::string_view> values, Arena& arena);
// The column names, encoded as if they were a record.
std::string encode_names(Encoder& encoder, const Schema& schema);

}  // namespace wring
