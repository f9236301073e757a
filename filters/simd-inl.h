// Masks of any test over 64 bytes. Compiled once per Highway target, hence the toggling guard.
#if defined(WRING_FILTERS_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WRING_FILTERS_SIMD_INL
#undef WRING_FILTERS_SIMD_INL
#else
#define WRING_FILTERS_SIMD_INL
#endif

#include "base/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {

// `test` takes Bytes and gives a mask.
template <class Test>
HWY_INLINE uint64_t bits_where(const char* at, const Test& test) {
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < 64; i += hn::Lanes(ByteTag())) bits |= bits_of(test(load_bytes(at + i))) << i;
  return bits;
}

// From 0x80 up to, but not including, `end`: as signed bytes these are the least.
struct HighBelow {
  uint8_t end;
  HWY_INLINE auto operator()(Bytes bytes) const {
    const hn::RebindToSigned<ByteTag> d;
    return hn::RebindMask(ByteTag(), hn::Lt(hn::BitCast(d, bytes), hn::Set(d, static_cast<int8_t>(end))));
  }
};

// The first `count` bits; all of them from 64 on.
HWY_INLINE uint64_t first_bits(size_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
