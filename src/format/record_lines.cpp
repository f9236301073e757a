#include "format/record_lines.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/record_lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {

// Keeps each 64 bytes' line ends with the count before them, so that a record's line is one look-up.
void rank_line_ends(const CsvIndex& index, size_t width, uint64_t* masks, uint32_t* before, uint32_t* out) {
  uint64_t last_cr = 0;
  uint32_t count = 0;
  for (size_t chunk = 0; chunk * 64 < index.consumed; ++chunk) {
    const uint64_t lf = equal_mask(index.text + chunk * 64, splat('\n'));
    const uint64_t cr = equal_mask(index.text + chunk * 64, splat('\r'));
    masks[chunk] = cr | (lf & ~(cr << 1 | last_cr >> 63));
    before[chunk] = count;
    count += std::popcount(masks[chunk]);
    last_cr = cr;
  }
  out[0] = 0;
  for (size_t record = 1; record < index.records; ++record) {
    const uint32_t end = index.ends[record * width - 1];
    out[record] = before[end / 64] + std::popcount(masks[end / 64] << (63 - end % 64));
  }
}

}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {
HWY_EXPORT(rank_line_ends);

const uint32_t* record_lines(const CsvIndex& index, size_t width, Arena& arena) {
  auto* lines = arena.array<uint32_t>(index.records + 1);
  const Arena::Scope scope(arena);
  const size_t chunks = index.consumed / 64 + 1;
  auto* masks = arena.array<uint64_t>(chunks);
  HWY_DYNAMIC_DISPATCH(rank_line_ends)(index, width, masks, arena.array<uint32_t>(chunks), lines);
  return lines;
}

}  // namespace wring
#endif
