#pragma once

#include "data/batch.h"
#include "format/field_decoder.h"
#include "format/record_framing.h"

namespace wring {

// Cuts fields out of fixed-width records.
class FixedGrid final : public Grid {
 public:
  struct Cut {
    std::string_view bytes;
    bool is_whole;
  };

  FixedGrid(const RecordLayout& layout, const FieldDecoder& decoder, const Frame* records, bool counts_chars)
      : layout_(layout), decoder_(decoder), records_(records), counts_chars_(counts_chars) {}

  Cut cut(size_t row, const FixedField& field) const;
  // As they are stored. Returns whether all are whole.
  bool cut_all(const FixedField& field, Rows rows, Field* out) const;
  // Decoded and trimmed.
  void fields(size_t column, Rows rows, Field* out, Arena& arena) const override;

 private:
  const RecordLayout& layout_;
  const FieldDecoder& decoder_;
  const Frame* records_;
  bool counts_chars_;
};

}  // namespace wring
