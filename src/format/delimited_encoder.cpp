#include <algorithm>

#include "filters/utf8.h"
#include "format/csv_encode.h"
#include "format/encoder.h"

namespace wring {
namespace {

// A line feed ends a record unless an odd number of quotes precedes it.
void find_record_ends(std::string_view csv, size_t position, size_t* ends) {
  size_t quote = csv.find('"', position);
  while (position < csv.size()) {
    size_t line_feed = csv.find('\n', position);
    while (quote < line_feed) {
      const size_t closing = csv.find('"', quote + 1);
      if (closing > line_feed) line_feed = csv.find('\n', closing);
      quote = csv.find('"', closing + 1);
    }
    *ends++ = position = line_feed + 1;
  }
}

class DelimitedEncoder : public Encoder {
 public:
  DelimitedEncoder(const Schema& schema, const CsvStyle& style, bool header)
      : schema_(schema), style_(style), header_(header) {}

  void encode(const Batch& batch, Buffer& out, size_t* ends, Arena& arena) override {
    const size_t start = out.size();
    encode_csv(batch, style_, out, arena);
    if (ends != nullptr) find_record_ends(out.view(), start, ends);
  }

  std::string header() override {
    if (!header_) return "";
    std::string line = encode_names(*this, schema_);
    // A lone name shows no separator, so one inside it would be taken for the file's.
    if (schema_.size() == 1 && line[0] != '"' && line.find_first_of(",;\t|") != std::string::npos)
      line.insert(line.find_first_of("\r\n"), "\"").insert(0, "\"");
    return line;
  }

 protected:
  const Schema& schema_;

 private:
  CsvStyle style_;
  bool header_;
};

bool would_run_as_formula(const Field& field, char decimal_mark) {
  if (field.size < 2 || field.tag != Tag::text) return false;
  const char first = field.data[0];
  if (first != '+' && first != '-') return first == '=' || first == '@' || first == '\t' || first == '\r';
  Number number;
  return read_numbers(&field, 1, decimal_mark, &number);
}

class ExcelEncoder : public DelimitedEncoder {
 public:
  ExcelEncoder(const Schema& schema, const EncoderOptions& options)
      : DelimitedEncoder(schema, {options.delimiter, schema.decimal_mark, true}, options.header) {}

  void encode(const Batch& batch, Buffer& out, size_t* ends, Arena& arena) override {
    const std::span<Column> columns = batch.widened(0, arena);
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].numbers == nullptr) disarm(columns[i], batch.size, schema_[i].decimal.mark, arena);
    }
    DelimitedEncoder::encode(batch.with_columns(columns), out, ends, arena);
  }

  std::string header() override { return std::string(kUtf8Mark) + DelimitedEncoder::header(); }

 private:
  // A column without formulas stays as it is, and so can still be copied raw.
  static void disarm(Column& column, size_t count, char decimal_mark, Arena& arena) {
    const Field* fields = fields_of(column, count, arena);
    Field* changed = nullptr;
    for (size_t row = 0; row < count; ++row) {
      if (!would_run_as_formula(fields[row], decimal_mark)) continue;
      if (changed == nullptr) {
        changed = arena.array<Field>(count);
        std::copy_n(fields, count, changed);
        column = Column::of(changed);
      }
      char* text = arena.array<char>(fields[row].size + 1);
      std::memcpy(store(text, '\''), fields[row].data, fields[row].size);
      changed[row] = Field(text, fields[row].size + 1);
    }
  }
};

}  // namespace

std::unique_ptr<Encoder> make_delimited_encoder(const Schema& schema, const EncoderOptions& options) {
  return std::make_unique<DelimitedEncoder>(
      schema, CsvStyle{options.delimiter, schema.decimal_mark, options.crlf}, options.header);
}

std::unique_ptr<Encoder> make_excel_encoder(const Schema& schema, const EncoderOptions& options) {
  return std::make_unique<ExcelEncoder>(schema, options);
}

}  // namespace wring
