// How steps hold records: each as a CSV line of the columns that are still needed. An untouched input line is
// its own stored form and its own output, so a sort or a join never splits it.
#pragma once

#include <vector>

#include "data/batch.h"
#include "data/schema.h"

namespace wring {

class RowCodec {
 public:
  RowCodec() = default;
  RowCodec(const Schema& schema, const std::vector<bool>& needed);

  const Field* encode(const Batch& batch, Arena& arena) const;

  // Sets the needed ones of `columns`. They allocate in `home` when first read, so nothing else may free
  // from `home` while they are in use.
  void decode(const Field* lines, size_t count, std::span<Column> columns, Arena& home) const;

  size_t width() const { return width_; }
  // The line of a record whose every value is missing.
  Field empty_line() const { return {empty_line_.data(), empty_line_.size() - kPadding}; }

 private:
  class LineGrid;

  size_t width_ = 0;
  char delimiter_ = ',';
  std::vector<size_t> stored_;
  std::vector<bool> tagged_;  // Per stored column: a value that is not missing starts with its tag.
  std::string empty_line_ = std::string(kPadding, 0);
};

}  // namespace wring
