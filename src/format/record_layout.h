// Where the fields of fixed-width records stand, as fixed= or a COBOL copybook gives it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wring {

struct FixedField {
  enum class Type : uint8_t { text, number, packed, zoned, binary };

  std::string name;
  size_t offset = 0;
  size_t size = 0;
  Type type = Type::text;
  int decimals = 0;         // Implied. Negative if zeros are implied instead.
  bool is_signed = true;    // For binary.
  bool sign_leads = false;  // For zoned.
  // One of several readings of the same bytes, so a value that does not fit it is missing, not bad.
  bool is_alternative = false;
};

struct RecordLayout {
  enum class Framing : uint8_t {
    lines,
    fixed,           // Of `record_size` bytes.
    lines_or_fixed,  // Lines if the first record's bytes hold or are followed by a line end.
    variable,        // Each has a four-byte descriptor.
    blocked,         // And so has each block of them.
  };

  std::vector<FixedField> fields;
  size_t record_size = 0;
  Framing framing = Framing::lines;
  bool counts_chars = false;
};

// Each sets the fields, and the record size that they need. A mistake is a UsageError.
// "NAME FROM-TO [TYPE[.DECIMALS]], ..."
RecordLayout parse_fixed_layout(std::string_view text);
// `path` is for messages.
RecordLayout parse_copybook(std::string_view text, const std::string& path);

// Throws a UsageError if the field is too wide for exact decimals.
void check_field_size(const FixedField& field);

}  // namespace wring
