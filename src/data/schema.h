#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "data/number.h"

namespace wring {

struct ColumnInfo {
  std::string name;
  DecimalMark decimal = {};
  bool tagged = false;  // Its fields may carry a tag other than Tag::text.
};

struct Schema {
  std::vector<ColumnInfo> columns;
  // The first input's, which standard output and .csv files keep.
  char delimiter = ',';
  char decimal_mark = '.';
  bool keys_may_follow = false;  // The columns are the keys of only the first JSON records.

  size_t size() const { return columns.size(); }
  const ColumnInfo& operator[](size_t index) const { return columns[index]; }
  std::vector<std::string> names() const;

  // An exact match, or else the only match that ignores case.
  std::optional<size_t> find(std::string_view name) const;
  // What follows "no column named x" in a message.
  const char* where_sought() const;
  // As find(), but an unknown name is a ProgramError that suggests the nearest.
  size_t index_of(std::string_view name, Span span) const;
  bool has_exactly(std::string_view name) const;
  // `name`, with `suffix` added as often as it takes to be new.
  std::string unused_name(std::string name, std::string_view suffix) const;
  // The indices of all columns but these.
  std::vector<size_t> others(const std::vector<size_t>& excluded) const;
  // The same dialect, and no columns.
  Schema emptied() const { return {{}, delimiter, decimal_mark}; }
};

}  // namespace wring
