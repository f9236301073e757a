// 64 bytes at a time, as bit masks. Compiled once per Highway target, so the guard toggles.
#if defined(WRING_BASE_BYTE_MASKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WRING_BASE_BYTE_MASKS_INL_H
#undef WRING_BASE_BYTE_MASKS_INL_H
#else
#define WRING_BASE_BYTE_MASKS_INL_H
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::CappedTag<uint8_t, 64>;
using Bytes = hn::Vec<ByteTag>;

HWY_INLINE Bytes splat(char byte) { return hn::Set(ByteTag(), static_cast<uint8_t>(byte)); }
HWY_INLINE Bytes load_bytes(const char* from) {
  return hn::LoadU(ByteTag(), reinterpret_cast<const uint8_t*>(from));
}

template <class Tag = ByteTag>
HWY_INLINE uint64_t bits_of(hn::Mask<Tag> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(Tag(), mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

// Bit i is set if from[i] is `wanted`.
HWY_INLINE uint64_t equal_mask(const char* from, Bytes wanted) {
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < 64; i += hn::Lanes(ByteTag()))
    bits |= bits_of(hn::Eq(load_bytes(from + i), wanted)) << i;
  return bits;
}

// Anything for 0. std::countr_zero would branch on it.
HWY_INLINE uint32_t lowest_bit(uint64_t bits) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return static_cast<uint32_t>(_tzcnt_u64(bits));
#else
  return __builtin_ctzll(bits | uint64_t{1} << 63);
#endif
}

// Writes several offsets at a time whether or not they exist, which avoids unpredictable branches.
template <int kCount>
HWY_INLINE void write_offsets(uint32_t* out, uint32_t base, uint64_t& bits) {
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) {
    uint32_t offset = base + lowest_bit(bits);
    asm("" : "+r"(offset));  // Keeps the compiler from packing the offsets into vectors, which is slower.
    out[i] = offset;
    bits &= bits - 1;
  }
}

// Writes base + i for each bit i, and up to 8 offsets more. Returns the end of the real ones.
HWY_INLINE uint32_t* append_bit_offsets(uint32_t* out, uint32_t base, uint64_t bits) {
  uint32_t* const end = out + std::popcount(bits);
  write_offsets<8>(out, base, bits);
  for (out += 8; out < end; out += 6) write_offsets<6>(out, base, bits);
  return end;
}

// Bit i becomes the parity of bits 0 to i: set from an opening quote up to its closing one.
HWY_INLINE uint64_t prefix_xor(uint64_t bits) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  const hn::Full128<uint64_t> words;
  return hn::GetLane(hn::CLMulLower(hn::Set(words, bits), hn::Set(words, ~uint64_t{0})));
#else
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
