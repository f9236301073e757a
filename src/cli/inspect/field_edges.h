#pragma once

#include <string_view>

namespace wring::inspect {

struct FieldEdges {
  bool has_spaces = false;  // Some unquoted field starts or ends with one.
  size_t lead_bytes = 0;    // From 0xC0 on: in valid UTF-8, the characters beyond ASCII.
};

// `padded` is whole records that index_csv() found regular.
FieldEdges scan_field_edges(std::string_view padded, char delimiter, char quote);

}  // namespace wring::inspect
