#include "format/trim_fields.h"

#include <bit>

#include "base/settings.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/trim_fields.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {

// Without a branch on the padding's length. Returns whether any field was too long for one mask.
bool trim_short_fields(Field* fields, size_t count) {
  bool any_long = false;
  for (Field* field = fields; field < fields + count; ++field) {
    if (field->size >= 64) {
      any_long = true;
      continue;
    }
    const uint64_t filler = equal_mask(field->data, splat(' ')) | equal_mask(field->data, splat(0));
    const uint64_t kept = ~filler & ((uint64_t{1} << field->size) - 1);
    const int begin = std::countr_zero(kept) % 64;
    field->data += begin;
    field->size = std::bit_width(kept << 1 | 1) - 1 - begin;
  }
  return any_long;
}

}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {
HWY_EXPORT(trim_short_fields);

void trim_fields(Field* fields, size_t count) {
  if (settings().simd && !HWY_DYNAMIC_DISPATCH(trim_short_fields)(fields, count)) return;
  const auto is_filler = [](char byte) { return byte == ' ' || byte == 0; };
  for (Field* field = fields; field < fields + count; ++field) {
    while (field->size > 0 && is_filler(field->data[field->size - 1])) --field->size;
    for (; field->size > 0 && is_filler(field->data[0]); --field->size) ++field->data;
  }
}

}  // namespace wring
#endif
