// read_digit_chunk() and value_of_digits(), with a field in each 64-bit lane.
#include "data/short_numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/short_numbers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR
uint64_t read_run(const Field* /*fields*/, char /*decimal_mark*/, Number* /*out*/) { return ~uint64_t{0}; }
#else
namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<uint64_t, 4>;
using Vector = hn::Vec<Words>;

static_assert(sizeof(Field) == 16 && offsetof(Field, size) == 8 && offsetof(Field, tag) == 12);
static_assert(sizeof(Number) == 24 && offsetof(Number, kind) == 16 && offsetof(Number, scale) == 17);

template <class Lane>
auto as(Vector words) {
  return hn::BitCast(hn::Repartition<Lane, Words>(), words);
}
template <class V>
Vector words_of(V lanes) {
  return hn::BitCast(Words(), lanes);
}
Vector all(uint64_t word) { return hn::Set(Words(), word); }

// All ones in the lanes that are equal.
template <class Lane>
Vector equal(Vector a, Vector b) {
  return words_of(hn::VecFromMask(hn::Repartition<Lane, Words>(), hn::Eq(as<Lane>(a), as<Lane>(b))));
}

Vector multiply_16(Vector a, uint64_t b) { return words_of(hn::Mul(as<uint16_t>(a), as<uint16_t>(all(b)))); }

Vector values_of_digits(Vector digits) {
  const Vector pairs = words_of(hn::ShiftRight<8>(as<uint16_t>(multiply_16(digits, 0x0A010A010A010A01U))));
  const Vector weighted = multiply_16(pairs, 0x0001006400010064U);
  const Vector fours = hn::And(hn::Add(weighted, hn::ShiftRight<16>(weighted)), all(0x0000FFFF0000FFFFU));
  return hn::Add(hn::MulEven(as<uint32_t>(fours), as<uint32_t>(all(10000))), hn::ShiftRight<32>(fours));
}

uint64_t read_run(const Field* fields, char decimal_mark, Number* out) {
  const Words d;
  HWY_ALIGN uint64_t texts[kShortNumberRun];
  HWY_ALIGN uint64_t sizes[kShortNumberRun];
#pragma GCC unroll 8
  for (size_t i = 0; i < kShortNumberRun; ++i) {
    texts[i] = load<uint64_t>(fields[i].data);
    sizes[i] = load<uint64_t>(&fields[i].size);
  }
  // A tag that needs other treatment stays, and makes the size too great.
  const uint64_t harmless_tag = decimal_mark == '.' ? static_cast<uint64_t>(Tag::exact) : 0;
  const Vector size_bits = all((0xFF ^ harmless_tag) << 32 | 0xFFFFFFFF);
  const Vector marks = all(every_byte(decimal_mark ^ '0'));
  const Vector zero = hn::Zero(d);

  uint64_t read = 0;
  for (size_t i = 0; i < kShortNumberRun; i += hn::Lanes(d)) {
    const Vector size = hn::And(hn::Load(d, sizes + i), size_bits);
    const Vector missing = equal<uint64_t>(size, zero);
    Vector word = hn::AndNot(missing, hn::Xor(hn::Load(d, texts + i), all(every_byte('0'))));
    const Vector first = hn::And(word, all(0xFF));
    const Vector negative = equal<uint64_t>(first, all('-' ^ '0'));
    word = hn::Xor(word, hn::And(negative, first)) << hn::And(hn::ShiftLeft<3>(hn::Sub(zero, size)), all(63));

    const Vector mark_byte = equal<uint8_t>(word, marks);
    const Vector unmarked = equal<uint64_t>(mark_byte, zero);
    const Vector mark_bit = hn::And(mark_byte, all(every_byte(1)));
    const Vector mark_count = hn::AndNot(unmarked, all(1));
    const Vector before = hn::Sub(mark_bit, mark_count);
    const Vector up_to_mark = hn::Or(before, mark_byte);
    const Vector digits = hn::Or(hn::ShiftLeft<8>(hn::And(word, before)), hn::AndNot(up_to_mark, word));
    const Vector places =
        hn::SumsOf8(as<uint8_t>(hn::AndNot(hn::Or(up_to_mark, unmarked), all(every_byte(1)))));

    const Vector units = hn::Sub(hn::Xor(values_of_digits(digits), negative), negative);
    hn::StoreInterleaved3(units, words_of(hn::BroadcastSignBit(as<int64_t>(units))),
                          hn::Or(hn::AndNot(missing, all(1)), hn::ShiftLeft<8>(places)), d,
                          reinterpret_cast<uint64_t*>(out + i));

    // What is left above 9 (or a size above 8), a second mark, or no digit at all.
    const Vector excess =
        hn::Or(words_of(hn::SaturatedSub(as<uint8_t>(digits), as<uint8_t>(all(every_byte(9))))),
               words_of(hn::SaturatedSub(as<uint8_t>(size), as<uint8_t>(all(8)))));
    const Vector no_digit = hn::AndNot(missing, equal<uint64_t>(hn::Add(size, negative), mark_count));
    uint8_t bits[8];
    hn::StoreMaskBits(d, hn::Eq(hn::Or3(excess, hn::And(mark_bit, before), no_digit), zero), bits);
    read |= uint64_t{bits[0]} << i;
  }
  return ~read;
}
#endif

}  // namespace
}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {

HWY_EXPORT(read_run);

uint64_t read_short_numbers(const Field* fields, char decimal_mark, Number* out) {
  return HWY_DYNAMIC_DISPATCH(read_run)(fields, decimal_mark, out);
}

}  // namespace wring
#endif
