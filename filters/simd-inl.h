// Bit masks over 64 bytes, bit 0 for the first. Compiled once per Highway target, hence the toggling guard.
#if defined(WRING_FILTERS_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WRING_FILTERS_SIMD_INL
#undef WRING_FILTERS_SIMD_INL
#else
#define WRING_FILTERS_SIMD_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using ByteLanes = hn::CappedTag<uint8_t, 64>;
using ByteVector = hn::Vec<ByteLanes>;

// `test` takes a ByteVector and gives a mask.
template <class Test>
HWY_INLINE uint64_t bits_where(const char* at, const Test& test) {
  const ByteLanes d;
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    uint64_t part = 0;
    hn::StoreMaskBits(d, test(hn::LoadU(d, reinterpret_cast<const uint8_t*>(at) + i)),
                      reinterpret_cast<uint8_t*>(&part));
    bits |= part << i;
  }
  return bits;
}

struct EqualTo {
  uint8_t byte;
  HWY_INLINE auto operator()(ByteVector bytes) const { return hn::Eq(bytes, hn::Set(ByteLanes(), byte)); }
};

// From 0x80 up to, but not including, `end`: as signed bytes these are the least.
struct HighBelow {
  uint8_t end;
  HWY_INLINE auto operator()(ByteVector bytes) const {
    const hn::RebindToSigned<ByteLanes> d;
    return hn::RebindMask(ByteLanes(), hn::Lt(hn::BitCast(d, bytes), hn::Set(d, static_cast<int8_t>(end))));
  }
};

// The first `count` bits; all of them from 64 on.
HWY_INLINE uint64_t first_bits(size_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
