// A key's first byte orders the kinds, and numbers by their exponent E, the value being 0.DIGITS * 10^E:
//   00        missing
//   01 to 12  negative: 01 and 12 are followed by an E too large or small for the codes between
//   13        zero
//   14 to 2E  positive, likewise
//   2F        text that starts below '0'; other text needs no such byte
// Digits follow in pairs, as 2 * pair + 1 or for the last 2 * pair, inverted in a negative number.
// Text ends in 00, so its own 00 and 01 become 01 01 and 01 02.
#include "data/order_key.h"

#include <algorithm>
#include <bit>

#include "base/buffer.h"
#include "data/digits.h"
#include "data/spelling.h"

namespace wring {
namespace {

constexpr char kMissing = 0x00;
constexpr char kZero = 0x13;
constexpr char kLowText = 0x2F;

// The exponents that have a code, for positive and for negative numbers. They cover any 8 bytes of text.
constexpr int kLeastExponent[2] = {-6, -5};
constexpr int kGreatestExponent[2] = {18, 10};

// A number's key is written. What the tie-break needs to know:
struct Shape {
  bool negative = false;
  bool plain = false;
  int64_t exponent = 0;
  int64_t digits = 0;  // From the first to the last that is not zero.
};

char exponent_code(int64_t exponent, bool negative) {
  const int64_t distance = exponent - kLeastExponent[negative] + 2;
  return static_cast<char>(negative ? kZero - distance : kZero + distance);
}

char* put_exponent(char* out, int64_t exponent, bool negative) {
  const int64_t coded =
      std::clamp<int64_t>(exponent, kLeastExponent[negative] - 1, kGreatestExponent[negative] + 1);
  *out++ = exponent_code(coded, negative);
  if (coded >= kLeastExponent[negative] && coded <= kGreatestExponent[negative]) return out;
  char* end = encode_count(out, std::abs(exponent));
  if (negative != (exponent < 0)) invert_key(out, end);
  return end;
}

// A digit word's four bytes of key, none marked as the last.
uint64_t pack(uint64_t digits, bool negative) {
  uint64_t pairs = digit_pairs(digits);
  pairs = (pairs | pairs >> 8) & 0x0000FFFF0000FFFFU;
  const auto packed = static_cast<uint32_t>(pairs | pairs >> 16);
  return (packed * 2 + 0x01010101U) ^ -static_cast<uint32_t>(negative);
}

// A plain decimal of 1 to 8 bytes, or null.
inline char* put_short_number(char* out, const Field& field, char mark, Shape& shape) {
  const bool negative = *field.data == '-';
  const DigitChunk chunk = read_digit_chunk(field.data, field.size, mark, negative);
  if (chunk.faults != 0 || field.size == chunk.marks + negative) return nullptr;
  const bool zero = chunk.digits == 0;
  const int leading = std::countr_zero(chunk.digits | uint64_t{1} << 63) / 8;
  const uint64_t digits = chunk.digits >> 8 * leading;
  const int count = 8 - std::countl_zero(digits | 1) / 8;
  const int size = (count + 1) / 2;
  const int exponent = 8 - leading - static_cast<int>(chunk.places);
  const uint64_t key =
      (pack(digits, negative) << 8 ^ uint64_t{1} << 8 * size) | exponent_code(exponent, negative);
  store<uint64_t>(out, zero ? kZero : key);
  shape = {negative && !zero, true, zero ? 0 : exponent, zero ? 0 : count};
  return out + 1 + (zero ? 0 : size);
}

// Writes the digits from the first to the last that is not zero.
char* put_significant(char* out, const Spelling& spelling) {
  const std::string_view fraction = spelling.significant_fraction();
  char* end = copy_padded(out, spelling.whole.data(), spelling.whole.size());
  if (!fraction.empty()) end = copy_padded(end, fraction.data(), fraction.size());
  while (end > out && end[-1] == '0') --end;
  return end;
}

// Null for text.
[[gnu::noinline]] char* put_any_number(char* out, const Field& field, char decimal_mark, Shape& shape) {
  Spelling spelling;
  if (!scan_number(field, decimal_mark, spelling)) return nullptr;
  const int64_t digits = spelling.digits();
  if (digits == 0) {
    shape = {false, spelling.plain, 0, 0};
    return store(out, kZero);
  }
  const int64_t exponent = digits - spelling.scale();
  out = put_exponent(out, exponent, spelling.negative);
  char* digits_end = put_significant(out, spelling);
  store(digits_end, every_byte('0'));
  const int64_t count = digits_end - out;
  for (int64_t i = 0; i < count; i += 8) {
    const uint64_t word = load<uint64_t>(out + i) & every_byte(0x0F);
    store(out + i / 2, static_cast<uint32_t>(pack(word, spelling.negative)));
  }
  char* end = out + (count + 1) / 2;
  end[-1] ^= 1;
  shape = {spelling.negative, spelling.plain, exponent, count};
  return end;
}

// The commonest text that starts with a digit is spared the scan.
bool starts_like_date(const Field& field) {
  return field.size > 8 && field.data[7] == '-' && field.data[4] == '-' && field.data[0] != ' ';
}

inline char* put_value(char* out, const Field& field, char decimal_mark, ValueKind& kind, Shape& shape) {
  if (field.missing()) {
    kind = ValueKind::missing;
    return store(out, kMissing);
  }
  const auto first = static_cast<uint8_t>(*field.data);
  if (first <= '9' && !starts_like_date(field)) {
    kind = ValueKind::number;
    if (field.size <= 8) {
      if (char* end = put_short_number(out, field, mark_of(field, decimal_mark), shape)) return end;
    }
    if (char* end = put_any_number(out, field, decimal_mark, shape)) return end;
  }
  kind = ValueKind::text;
  *out = kLowText;
  return encode_bytes(out + (first < '0'), field.view());
}

// Equal numbers are ordered by how their text compares with the value's usual one (such as -7, 0.5 or 100),
// which takes a single byte if they are the same.
enum class Tie : char { before, usual, extends, after };

char* put_tie(char* out, Tie tie, std::string_view rest) { return encode_bytes(store(out, tie), rest); }

// `text` starts with the usual text, of `size` bytes.
char* put_extension(char* out, std::string_view text, size_t size) {
  return size == text.size() ? store(out, Tie::usual) : put_tie(out, Tie::extends, text.substr(size));
}

[[gnu::noinline]] char* put_any_tie(char* out, const Field& field, char decimal_mark, const Shape& shape) {
  Spelling spelling;
  scan_number(field, decimal_mark, spelling);
  const char* digits = out;
  put_significant(out, spelling);
  const std::string_view text = field.view();
  size_t matched = 0;
  int order = 0;
  const auto match = [&](char usual) {
    if (order == 0) order = matched == text.size() ? -1 : text[matched++] - usual;
  };
  if (shape.negative) match('-');
  if (shape.exponent <= 0) match('0');
  const int64_t end = std::max(shape.digits, shape.exponent);
  for (int64_t i = std::min<int64_t>(shape.exponent, 0); i < end && order == 0; ++i) {
    if (i == shape.exponent) match('.');
    match(i >= 0 && i < shape.digits ? digits[i] : '0');
  }
  if (order == 0) return put_extension(out, text, matched);
  return put_tie(out, order < 0 ? Tie::before : Tie::after, text);
}

char* put_escaped(char* out, std::string_view bytes) {
  for (const char byte : bytes) {
    const bool escaped = static_cast<uint8_t>(byte) <= 1;
    if (escaped) *out++ = 1;
    *out++ = static_cast<char>(byte + escaped);
  }
  return store(out, '\0');
}

}  // namespace

char* encode_value(char* out, const Field& field, char decimal_mark, ValueKind& kind) {
  Shape shape;
  return put_value(out, field, decimal_mark, kind, shape);
}

char* encode_group_value(char* out, const Field& field, char decimal_mark, ValueKind& kind) {
  Shape shape;
  out = put_value(out, field, decimal_mark, kind, shape);
  if (kind != ValueKind::number) return out;
  if (shape.plain) {
    const bool leading_zero = field.data[shape.negative] == '0';
    if (leading_zero && shape.exponent > 0) return put_tie(out, Tie::before, field.view());
    const size_t whole_end = shape.negative + std::max<int64_t>(shape.exponent, 1);
    if (leading_zero == (shape.exponent <= 0) && (whole_end == field.size || field.data[whole_end] == '.')) {
      const int64_t places = shape.digits - shape.exponent;
      return put_extension(out, field.view(), whole_end + (places > 0 ? places + 1 : 0));
    }
  }
  return put_any_tie(out, field, decimal_mark, shape);
}

int compare_values(const Field& a, char a_mark, const Field& b, char b_mark) {
  thread_local Buffer keys;
  keys.reserve(max_key_size(a.size) + max_key_size(b.size));
  ValueKind kind{};
  char* middle = encode_value(keys.data(), a, a_mark, kind);
  char* end = encode_value(middle, b, b_mark, kind);
  return std::string_view(keys.data(), middle).compare(std::string_view(middle, end));
}

char* encode_bytes(char* out, std::string_view padded) {
  const auto below_two = [](uint64_t word) { return (word - every_byte(2)) & ~word & every_byte(0x80); };
  uint64_t specials = 0;
  size_t done = 0;
  for (; done + 8 < padded.size(); done += 8) {
    const auto word = load<uint64_t>(padded.data() + done);
    specials |= below_two(word);
    store(out + done, word);
  }
  const size_t rest = padded.size() - done;
  const uint64_t last = low_bytes(load<uint64_t>(padded.data() + done), rest);
  if ((specials | low_bytes(below_two(last), rest)) != 0) return put_escaped(out, padded);
  store(out + done, last);
  return store(out + padded.size(), '\0');
}

}  // namespace wring
