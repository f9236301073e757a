#pragma once

#include "data/batch.h"
#include "format/csv_index.h"

namespace wring {

// Lazy columns over an indexed block.
class CsvGrid final : public Grid {
 public:
  CsvGrid(const CsvIndex& index, const CsvShape& shape) : index_(index), shape_(shape) {}

  void fields(size_t column, Rows rows, Field* out, Arena& arena) const override;
  bool has_spans(size_t first, size_t last, char delimiter) const override;
  void spans(size_t first, size_t last, Rows rows, Field* out, Arena& arena) const override;

 private:
  CsvIndex index_;
  CsvShape shape_;
};

}  // namespace wring
