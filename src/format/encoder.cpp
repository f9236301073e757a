#include "format/encoder.h"

#include <algorithm>

#include "format/transcoding.h"

namespace wring {

std::span<const OutputFormat> output_formats() {
  static constexpr OutputFormat kFormats[] = {
      {"csv", ".csv", make_delimited_encoder, true},
      {"tsv", ".tsv .tab", make_delimited_encoder, true, '\t'},
      {"psv", ".psv", make_delimited_encoder, true, '|'},
      {"excel", "", make_excel_encoder, true},
      {"jsonl", ".jsonl .ndjson", make_jsonl_encoder},
      {"json", ".json", make_json_encoder},
      {"table", "", make_table_encoder},
      {"markdown", ".md", make_markdown_encoder},
      {"fixed", "", make_fixed_encoder},
  };
  return kFormats;
}

std::vector<std::string> output_format_names() {
  std::vector<std::string> names;
  for (const OutputFormat& format : output_formats()) names.emplace_back(format.name);
  return names;
}

const OutputFormat* find_output_format(std::string_view name) {
  for (const OutputFormat& format : output_formats()) {
    if (name == format.name) return &format;
  }
  return nullptr;
}

std::unique_ptr<Encoder> make_encoder(const OutputFormat& format, const Schema& schema,
                                      const EncoderOptions& options) {
  std::unique_ptr<Encoder> encoder = format.make(schema, options);
  // A fixed layout may hold binary fields, so it converts its text itself.
  if (!options.encoding || options.fixed) return encoder;
  return transcoded(std::move(encoder), schema, *options.encoding);
}

const Field* const* all_fields(const Batch& batch, char decimal_mark, Arena& arena) {
  auto** columns = arena.array<const Field*>(batch.columns.size());
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    columns[i] = batch.fields(i, arena);
    if (decimal_mark == '.') continue;
    auto* marked = arena.array<Field>(batch.size);
    std::transform(columns[i], columns[i] + batch.size, marked, [&](const Field& field) {
      if (field.tag != Tag::exact && field.tag != Tag::real) return field;
      char* text = arena.array<char>(field.size);
      std::replace_copy(field.data, field.data + field.size, text, '.', decimal_mark);
      return Field(text, field.size);
    });
    columns[i] = marked;
  }
  return columns;
}

Batch single_record(std::span<const std::string_view> values, Arena& arena) {
  const std::span<Column> columns = make_columns(values.size(), arena);
  for (size_t i = 0; i < values.size(); ++i)
    columns[i] = Column::of(arena.make<Field>(arena.copy(values[i])));
  Batch record;
  record.size = 1;
  record.columns = columns;
  return record;
}

std::string encode_names(Encoder& encoder, const Schema& schema) {
  std::vector<std::string_view> names(schema.size());
  std::ranges::transform(schema.columns, names.begin(), &ColumnInfo::name);
  Arena arena;
  Buffer line;
  encoder.encode(single_record(names, arena), line, nullptr, arena);
  return std::string(line.view());
}

}  // namespace wring
