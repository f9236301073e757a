// One JSON object as keys and fields. The whole object is validated, whichever values are used.
#pragma once

#include <string_view>

#include "data/field.h"
#include "format/arena_list.h"

namespace wring {

struct JsonMember {
  std::string_view key;
  Field
      value;  // A number keeps its spelling; an array or object is its JSON without spaces; null is missing.
};

// Appends the members. Returns null, or else what is wrong with `padded`.
const char* parse_json_object(std::string_view padded, ArenaList<JsonMember>& members, Arena& arena);

inline constexpr char kJsonNotUtf8[] = "JSON that is not UTF-8";

}  // namespace wring
