// The saved form is the scale, and then either the count and the units or, for a wide sum, its own.
#include "expr/aggregates/compact_sum.h"

#include "data/order_key.h"

namespace wring {

void CompactSum::save(Buffer& out) const {
  char* const to = store(out.prepare(2 * sizeof *this), static_cast<uint8_t>(scale()));
  if (is_wide()) {
    out.commit(to);
    return wide_->save(out);
  }
  const uint64_t zigzag = static_cast<uint64_t>(units_) << 1 ^ static_cast<uint64_t>(units_ >> 63);
  out.commit(encode_count(encode_count(to, tally_ >> kScaleBits), zigzag));
}

const char* CompactSum::merge(const char* saved, Arena& heap) {
  const auto units_scale = static_cast<uint8_t>(*saved++);
  if (units_scale == kWideScale) return widen(heap).merge(saved, heap);
  const uint64_t values = decode_count(saved);
  const uint64_t zigzag = decode_count(saved);
  const auto units = static_cast<int64_t>(zigzag >> 1 ^ -(zigzag & 1));
  if (!try_add(units, units_scale, values)) widen(heap).add_units(units, units_scale, values, heap);
  return saved;
}

}  // namespace wring
