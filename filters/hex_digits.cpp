#include "filters/hex_digits.h"

#include "base/settings.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "filters/hex_digits.cpp"
#include <hwy/foreach_target.h>

#include "base/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {
namespace {

void write_digits(std::string_view bytes, LetterCase letters, char* out) {
  const hn::CappedTag<int8_t, 32> d;
  const auto to_letter = hn::Set(d, static_cast<int8_t>(hex_digit(10, letters) - '0' - 10));
  const auto digits = [&](auto nibbles) HWY_ATTR {
    const auto values = hn::And(nibbles, hn::Set(d, 15));
    return hn::Add(hn::Add(values, hn::Set(d, '0')),
                   hn::IfThenElseZero(hn::Gt(values, hn::Set(d, 9)), to_letter));
  };
  for (size_t at = 0; at < bytes.size(); at += hn::Lanes(d)) {
    const auto some = hn::LoadU(d, reinterpret_cast<const int8_t*>(bytes.data()) + at);
    hn::StoreInterleaved2(digits(hn::ShiftRight<4>(some)), digits(some), d,
                          reinterpret_cast<int8_t*>(out) + 2 * at);
  }
}

void write_dotted(std::string_view bytes, char* out) {
  const hn::CappedTag<int8_t, 64> d;
  for (size_t at = 0; at < bytes.size(); at += hn::Lanes(d)) {
    const auto some = hn::LoadU(d, reinterpret_cast<const int8_t*>(bytes.data()) + at);
    const auto shown = hn::And(hn::Gt(some, hn::Set(d, 0x1F)), hn::Lt(some, hn::Set(d, 0x7F)));
    hn::StoreU(hn::IfThenElse(shown, some, hn::Set(d, '.')), d, reinterpret_cast<int8_t*>(out) + at);
  }
}

}  // namespace
}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {
namespace {

HWY_EXPORT(write_digits);
HWY_EXPORT(write_dotted);

}  // namespace

char* encode_hex(std::string_view padded, LetterCase letters, char* out) {
  if (settings().simd) {
    HWY_DYNAMIC_DISPATCH(write_digits)(padded, letters, out);
    return out + 2 * padded.size();
  }
  for (const uint8_t byte : padded) {
    *out++ = hex_digit(byte >> 4, letters);
    *out++ = hex_digit(byte, letters);
  }
  return out;
}

char* dot_unprintable(std::string_view padded, char* out) {
  if (settings().simd) {
    HWY_DYNAMIC_DISPATCH(write_dotted)(padded, out);
    return out + padded.size();
  }
  for (const char byte : padded) *out++ = byte >= ' ' && byte <= '~' ? byte : '.';
  return out;
}

char* decode_hex(std::string_view digits, char* out) {
  if (digits.size() % 2 != 0) return nullptr;
  int seen = 0;
  for (size_t at = 0; at < digits.size(); at += 2) {
    const int high = hex_value(digits[at]);
    const int low = hex_value(digits[at + 1]);
    seen |= high | low;
    *out++ = static_cast<char>(high * 16 + low);
  }
  return seen < 0 ? nullptr : out;
}

std::string hex_text(std::string_view bytes, std::string_view between) {
  std::string text;
  for (const uint8_t byte : bytes) {
    if (!text.empty()) text += between;
    text += {hex_digit(byte >> 4, LetterCase::upper), hex_digit(byte, LetterCase::upper)};
  }
  return text;
}

}  // namespace wring
#endif
