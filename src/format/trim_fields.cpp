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

// Bit i is set if from[i] is a space or a NUL.
template <size_t kBytes>
HWY_INLINE uint64_t filler_mask(const char* from) {
  const hn::CappedTag<uint8_t, kBytes> tag;
  uint64_t mask = 0;
  for (size_t at = 0; at < kBytes; at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(from + at));
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(hn::AndNot(hn::Set(tag, ' '), bytes), hn::Zero(tag)),
                      reinterpret_cast<uint8_t*>(&bits));
    mask |= bits << at;
  }
  return mask;
}

// Without a branch on the padding's length. Returns whether any field was too long for one mask.
bool trim_short_fields(Field* fields, size_t count) {
  bool any_long = false;
  for (Field* field = fields; field < fields + count; ++field) {
    if (field->size >= 64) {
      any_long = true;
      continue;
    }
    const uint64_t filler = field->size <= 16 ? filler_mask<16>(field->data) : filler_mask<64>(field->data);
    const uint64_t kept = ~filler & ((uint64_t{1} << field->size) - 1);
    const uint32_t begin = lowest_bit(kept | uint64_t{1} << field->size);
    field->data += begin;
    field->size = std::bit_width(kept >> begin << 1 | 1) - 1;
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
