#include "cli/inspect/field_edges.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cli/inspect/field_edges.cpp"
#include <hwy/foreach_target.h>

#include "filters/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {
namespace {

struct EndsField {
  char delimiter;
  HWY_INLINE auto operator()(Bytes bytes) const {
    return hn::Or(hn::Eq(bytes, splat(delimiter)),
                  hn::Or(hn::Eq(bytes, splat('\n')), hn::Eq(bytes, splat('\r'))));
  }
};

struct IsLead {
  HWY_INLINE auto operator()(Bytes bytes) const {
    return hn::Eq(hn::And(bytes, splat('\xC0')), splat('\xC0'));
  }
};

inspect::FieldEdges scan_edges(std::string_view text, char delimiter, char quote) {
  uint64_t touching = 0;
  size_t leads = 0;
  uint64_t after_edge = 1;
  uint64_t after_space = 0;
  uint64_t in_quotes = 0;
  for (size_t offset = 0; offset < text.size(); offset += 64) {
    const char* at = text.data() + offset;
    const uint64_t live = first_bits(text.size() - offset);
    const uint64_t inside = prefix_xor(equal_mask(at, splat(quote))) ^ in_quotes;
    const uint64_t edges = bits_where(at, EndsField{delimiter}) & ~inside;
    const uint64_t spaces = equal_mask(at, splat(' ')) & ~edges;
    touching |= ((spaces & (edges << 1 | after_edge)) | (edges & (spaces << 1 | after_space))) & live;
    leads += std::popcount(bits_where(at, IsLead{}) & live);
    after_edge = edges >> 63;
    after_space = spaces >> 63;
    in_quotes = -(inside >> 63);
  }
  return {touching != 0, leads};
}

}  // namespace
}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {

HWY_EXPORT(scan_edges);

inspect::FieldEdges inspect::scan_field_edges(std::string_view padded, char delimiter, char quote) {
  return HWY_DYNAMIC_DISPATCH(scan_edges)(padded, delimiter, quote);
}

}  // namespace wring
#endif
