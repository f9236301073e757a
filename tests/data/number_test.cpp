// Parsing, printing, arithmetic and order keys, against exact fractions.
#include "data/number.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "data/arithmetic.h"
#include "data/nearest.h"
#include "data/number_samples.h"
#include "data/order_key.h"

namespace wring {
namespace {

// Each case of a property is a stream of this many samples.
constexpr int kSamples = 100;

int sign_of(int order) { return (order > 0) - (order < 0); }

std::string printed(const Number& number) {
  Arena arena;
  return std::string(format_number(number, arena).view());
}

Number parse(const std::string& text, char mark = '.', Tag tag = Tag::text) {
  Arena arena;
  return read_number(padded_field(text, arena, tag), mark);
}

std::string key_of(const std::string& text, decltype(encode_value) encode, char mark) {
  Arena arena;
  Buffer key(max_key_size(text.size()));
  ValueKind kind{};
  key.commit(encode(key.data(), padded_field(text, arena), mark, kind));
  RC_ASSERT(key.size() <= max_key_size(text.size()));
  RC_ASSERT(kind == (text.empty()              ? ValueKind::missing
                     : exact_value(text, mark) ? ValueKind::number
                                               : ValueKind::text));
  return std::string(key.view());
}

// A decimal with these places if that takes at most 38 digits, or else the nearest double.
void check_result(const Number& result, const Exact& value, int places) {
  const BigInteger units = times_power_of_ten(value.top, places) / value.bottom;
  if (places <= kMaxDigits && abs(units) < times_power_of_ten(1, kMaxDigits)) {
    RC_ASSERT(result.is_decimal() && result.scale == places && result.units() == units);
    RC_ASSERT((result.kind == Number::Kind::small) == (result.units() == result.low));
  } else {
    RC_ASSERT(result.kind == Number::Kind::real && is_nearest(result.real_value(), value));
  }
}

TEST(Number, ReadsEverySpelling) {
  for (const auto& [text, expected] :
       std::vector<std::pair<std::string, std::string>>{{"", ""},
                                                        {" +007 ", "7"},
                                                        {".5", "0.5"},
                                                        {"2.", "2"},
                                                        {"-0.00", "0.00"},
                                                        {"1.50E1", "15.0"},
                                                        {"1e5", "100000"},
                                                        {"25e-3", "0.025"},
                                                        {"1e-50", "1e-50"},
                                                        {"0e500", "0"},
                                                        {"1e40", "1" + std::string(40, '0')}}) {
    EXPECT_EQ(printed(parse(text)), expected);
  }
  for (const char* text :
       {"N/A", "1,234", "(5)", "-", ".", "-.", " ", "1e", "e5", "1e999", "nan", "inf", "1 2", "0x10"}) {
    EXPECT_TRUE(parse(text).is_text()) << text;
  }
}

TEST(Number, TaggedFieldsIgnoreTheColumnsMark) {
  EXPECT_EQ(printed(parse("1,5", ',')), "1.5");
  EXPECT_TRUE(parse("1.5", ',').is_text());
  EXPECT_EQ(parse("1.5", ',', Tag::exact).kind, Number::Kind::small);
  EXPECT_EQ(parse("1.5", ',', Tag::real).real_value(), 1.5);
}

TEST(Number, PrintsDoublesBriefly) {
  EXPECT_EQ(printed(Number::real(1e8)), "100000000");
  EXPECT_EQ(printed(Number::real(-0.0)), "0");
  EXPECT_EQ(printed(Number::real(0.0001)), "0.0001");
  EXPECT_EQ(printed(Number::real(-0.000015)), "-1.5e-05");
  EXPECT_EQ(printed(Number::real(0.1 + 0.2)), "0.30000000000000004");
}

RC_GTEST_PROP(Number, ReadsTheExactValueAndPrintsItBack, (uint64_t seed)) {
  Samples samples(seed);
  for (int i = 0; i < kSamples; ++i) {
    const std::string text = samples.field();
    const Number number = parse(text);
    const std::optional<Exact> value = exact_value(text);
    RC_LOG() << text << "\n";
    RC_ASSERT(number.is_number() == value.has_value());
    if (!value) continue;
    check_result(number, *value, value->places);
    RC_ASSERT(is_nearest(to_double(number), *value));
    if (number.is_decimal()) check_result(parse(printed(number)), *value, value->places);
  }
}

RC_GTEST_PROP(Number, ReadsTheSameInBulk, (uint64_t seed, bool comma)) {
  Samples samples(seed);
  Arena arena;
  std::vector<Field> fields(300);
  for (Field& field : fields) {
    std::string text = samples.field();
    if (comma && samples.below(4) != 0) std::replace(text.begin(), text.end(), '.', ',');
    field = padded_field(text, arena, static_cast<Tag>(samples.below(4) == 0 ? samples.below(4) : 0));
  }
  const char mark = comma ? ',' : '.';
  std::vector<Number> numbers(fields.size());
  read_numbers(fields.data(), fields.size(), mark, numbers.data());
  for (size_t i = 0; i < fields.size(); ++i) {
    const Number alone = read_number(fields[i], mark);
    RC_ASSERT(numbers[i].kind == alone.kind && numbers[i].units() == alone.units() &&
              numbers[i].scale == alone.scale);
  }
}

RC_GTEST_PROP(Number, DoublesReadBackTheSame, (uint64_t seed)) {
  Samples samples(seed);
  for (int i = 0; i < kSamples; ++i) {
    const Number number = Number::real(samples.real(i % 2 == 0 ? 70 : 1023));
    RC_ASSERT(parse(printed(number), '.', Tag::real).real_value() == number.real_value());
    RC_ASSERT(to_double(parse(printed(number))) == number.real_value());
    RC_ASSERT(compare(number, parse(printed(number))) == 0);
  }
}

RC_GTEST_PROP(Arithmetic, IsExactOrRoundedOnce, (uint64_t seed)) {
  Samples samples(seed);
  for (int i = 0; i < kSamples; ++i) {
    const Number a = samples.decimal();
    const Number b = samples.decimal();
    const Exact x = exact_value(a);
    const Exact y = exact_value(b);
    RC_LOG() << printed(a) << " " << printed(b) << "\n";
    const int places = std::max(a.scale, b.scale);
    check_result(add(a, b), x + y, places);
    check_result(subtract(a, b), x - y, places);
    check_result(multiply(a, b), x * y, a.scale + b.scale);
    RC_ASSERT(sign_of(compare(a, b)) == (x - y).top.sign());
    if (b.units() == 0) {
      RC_ASSERT(divide(a, b).missing() && remainder(a, b).missing());
      continue;
    }
    const Exact quotient = x / y;
    RC_ASSERT(is_nearest(divide(a, b).real_value(), quotient));
    check_result(remainder(a, b), x - y * Exact{quotient.top / quotient.bottom}, places);
  }
}

TEST(Arithmetic, Rounds) {
  const auto rounded = [](const Number& number, int places, Rounding rounding = Rounding::half_away) {
    return printed(round_to(number, places, rounding));
  };
  EXPECT_EQ(rounded(parse("-2.345"), 2), "-2.35");
  EXPECT_EQ(rounded(parse("7"), 2), "7.00");
  EXPECT_EQ(rounded(parse("1250"), -2), "1300");
  EXPECT_EQ(rounded(parse("1250"), -99), "0");
  EXPECT_EQ(rounded(parse("1.5"), 99), "1.5");
  EXPECT_EQ(rounded(parse("-0.1"), 0, Rounding::floor), "-1");
  EXPECT_EQ(rounded(parse("-0.1"), 0, Rounding::ceiling), "0");
  EXPECT_EQ(rounded(parse(std::string(38, '9')), -1), "1" + std::string(38, '0'));
  EXPECT_EQ(rounded(Number::real(2.675), 2), "2.68");
  EXPECT_EQ(rounded(Number::real(1e-300), 0, Rounding::ceiling), "1");
  EXPECT_THROW(multiply(Number::real(1e300), Number::real(1e300)), OutOfRange);
}

TEST(Nearest, BreaksTiesToEvenAndHandlesTheSmallestDoubles) {
  const Int128 odd = (Int128{1} << 53) + 1;
  EXPECT_EQ(nearest_quotient(3 * odd, 3), 0x1p53);
  EXPECT_EQ(nearest_quotient(3 * (odd + 2), -3), -0x1p53 - 4);
  EXPECT_EQ(nearest_root(odd * odd, 1), 0x1p53);
  EXPECT_EQ(nearest_root(odd * odd + 1, 1), 0x1p53 + 2);
  EXPECT_EQ(nearest_quotient(3, 1, -1075), 0x1p-1073);
  EXPECT_EQ(nearest_quotient(1, 1, -1075), 0);
  EXPECT_EQ(nearest_root(2, 1, -2147), 0x1p-1073);
}

RC_GTEST_PROP(OrderKey, OrdersMissingThenNumbersThenText, (uint64_t seed, bool comma)) {
  Samples samples(seed);
  const char mark = comma ? ',' : '.';
  for (int i = 0; i < kSamples; ++i) {
    std::string a = samples.field();
    std::string b = i % 2 == 0 ? samples.field() : samples.respelled(a);
    if (i % 4 == 1) a = samples.respelled(a);
    for (std::string* text : {&a, &b}) std::replace(text->begin(), text->end(), '.', mark);
    RC_LOG() << a << " | " << b << "\n";
    const int order = sort_order(a, b, mark);
    const int group_order = order != 0 ? order : sign_of(a.compare(b));
    for (const auto& [encode, expected] :
         {std::pair{&encode_value, order}, {&encode_group_value, group_order}}) {
      const std::string x = key_of(a, encode, mark);
      const std::string y = key_of(b, encode, mark);
      // Within the shorter's length, since neither may be a prefix of the other.
      RC_ASSERT(sign_of(std::memcmp(x.data(), y.data(), std::min(x.size(), y.size()))) == expected);
    }
    if (parse(a, mark).is_decimal() && parse(b, mark).is_decimal()) {
      RC_ASSERT(sign_of(compare(parse(a, mark), parse(b, mark))) == order);
    }
  }
}

TEST(OrderKey, IsShort) {
  EXPECT_EQ(key_of("1234567", encode_value, '.').size(), 5);
  EXPECT_EQ(key_of("1234567", encode_group_value, '.').size(), 6);
  EXPECT_EQ(key_of("north", encode_group_value, '.').size(), 6);
}

}  // namespace
}  // namespace wring
