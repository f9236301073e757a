#include "format/mainframe_numbers.h"

#include <gtest/gtest.h>

#include <random>

namespace wring {
namespace {

using Type = FixedField::Type;

// "bad" for what is no number.
std::string decoded(const std::string& bytes, const FixedField& layout) {
  Arena arena;
  const Field field(arena.copy(bytes));
  Number number;
  if (read_mainframe_numbers({&field, 1}, layout, true, &number)) return "bad";
  return std::string(format_number(number, arena).view());
}

// Digits are '0' to '9', and ':' for a nibble that is none.
std::string packed(std::string digits, bool is_negative) {
  digits.insert(0, 1 - digits.size() % 2, '0').push_back(is_negative ? 0xD : 0xC);
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2)
    bytes += static_cast<char>(digits[i] << 4 | (digits[i + 1] & 0xF));
  return bytes;
}

std::string zoned(std::string digits, bool is_negative, size_t signed_at) {
  for (size_t i = 0; i < digits.size(); ++i) {
    const int zone = i != signed_at ? 0xF0 : (is_negative ? 0xD0 : 0xC0);
    digits[i] = static_cast<char>(zone | (digits[i] & 0xF));
  }
  return digits;
}

void expect_every_type(const std::string& digits, bool is_negative, const std::string& expected) {
  EXPECT_EQ(decoded(packed(digits, is_negative), {.name = {}, .type = Type::packed}), expected);
  EXPECT_EQ(decoded(zoned(digits, is_negative, digits.size() - 1), {.name = {}, .type = Type::zoned}),
            expected);
  EXPECT_EQ(decoded(zoned(digits, is_negative, 0), {.name = {}, .type = Type::zoned, .sign_leads = true}),
            expected);
}

TEST(MainframeNumbers, ReadEveryLengthAndNoticeABadDigitAnywhere) {
  std::mt19937 random(1);
  for (size_t size = 1; size <= kMaxDigits + 1; ++size) {
    std::string digits;
    while (digits.size() < size)
      digits += static_cast<char>(digits.empty() ? '1' + random() % 9 : '0' + random() % 10);
    const bool is_negative = random() % 2 == 0;
    expect_every_type(digits, is_negative, size > kMaxDigits ? "bad" : (is_negative ? "-" : "") + digits);
    for (size_t at = 0; at < size; ++at)
      expect_every_type(std::string(digits).replace(at, 1, ":"), is_negative, "bad");
  }
  expect_every_type("0" + std::string(kMaxDigits, '9'), false, std::string(kMaxDigits, '9'));
}

}  // namespace
}  // namespace wring
