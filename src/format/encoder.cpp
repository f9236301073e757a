#include "format/encoder.h"

namespace wring {

std::span<const OutputFormat> output_formats() {
  static constexpr OutputFormat kFormats[] = {
      {"csv", ".csv", make_delimited_encoder, true},
      {"tsv", ".tsv .tab", make_delimited_encoder, true, '\t'},
      {"psv", ".psv", make_delimited_encoder, true, '|'},
      {"excel", "", make_excel_encoder, true},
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

Batch names_as_record(const Schema& schema, Arena& arena) {
  const std::span<Column> columns = make_columns(schema.size(), arena);
  for (size_t i = 0; i < schema.size(); ++i) {
    columns[i] = Column::of(arena.make<Field>(arena.copy(schema[i].name)));
  }
  Batch record;
  record.size = 1;
  record.columns = columns;
  return record;
}

}  // namespace wring
