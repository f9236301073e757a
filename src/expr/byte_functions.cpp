// The functions that take any bytes: hex, unhex and scrub.
#include <algorithm>

#include "expr/makers.h"
#include "expr/scrub_fields.h"
#include "filters/hex_digits.h"

namespace wring {

ExprPtr make_hex(const Call& call) {
  return call.text(
      [x = call[0], name = call.traits(Type::field).info.name](const Batch& batch, Arena& arena, Field* out) {
        const Values<Field> values = x.fields(batch, arena);
        TextRoom room(arena, name);
        for (size_t row = 0; row < batch.size; ++row) {
          const size_t size = size_t{values[row].size} * 2;
          char* digits = room.take(size, row);
          encode_hex(values[row].view(), LetterCase::upper, digits);
          out[row] = Field(digits, size);
        }
      });
}

ExprPtr make_unhex(const Call& call) {
  return call.text([x = call[0]](const Batch& batch, Arena& arena, Field* out) {
    const Values<Field> values = x.fields(batch, arena);
    for (size_t row = 0; row < batch.size; ++row) {
      char* bytes = arena.array<char>(values[row].size / 2 + 1);
      const char* end = decode_hex(values[row].view(), bytes);
      if (end == nullptr) {
        throw RowError(row,
                       "{}, which is not pairs of hex digits; scrub(x, keep=\"xdigit\") drops separators",
                       describe_value(x.info, values[row]));
      }
      out[row] = Field(bytes, end - bytes);
    }
  });
}

ExprPtr make_scrub(const Call& call) {
  return call.text([x = call[0], scrubber = make_scrubber(call.options, call.tree.span)](
                       const Batch& batch, Arena& arena, Field* out) {
    std::copy_n(scrub_fields(*scrubber, x.expr->fields(batch, arena), batch.size, arena), batch.size, out);
  });
}

}  // namespace wring
