// Aggregates against exact fractions, in any split and order of merging.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "data/number_samples.h"
#include "expr/aggregates/factories.h"
#include "expr/aggregates/profile.h"

namespace wring {
namespace {

ExprPtr column() { return column_expr(0, {.name = "x", .tagged = true}); }

// One group of one aggregate.
class Group {
 public:
  explicit Group(AggregatePtr aggregate)
      : aggregate_(std::move(aggregate)), state_(aggregate_->state_size(), 0) {}

  void update(const Field& field, uint64_t position) {
    const Column values = Column::of(&field);
    const Batch batch{.size = 1, .columns = {&values, 1}, .fault = {}};
    char* row = state_.data();
    aggregate_->update({&row, 0, 1}, aggregate_->prepare(batch, scratch_),
                       {batch, {position / 4, position % 4}, {nullptr, 1}}, heap_);
  }
  void merge(const Group& other) {
    Buffer saved(0);
    aggregate_->save(other.state_.data(), saved);
    RC_ASSERT(aggregate_->merge(state_.data(), saved.data(), heap_) - saved.end() == 0);
  }
  Field result() {
    char* row = state_.data();
    return *fields_of(aggregate_->finish({&row, 0, 1}, scratch_), 1, scratch_);
  }
  size_t heap_bytes() const { return heap_.used(); }

 private:
  AggregatePtr aggregate_;
  std::vector<char> state_;
  Arena heap_;
  Arena scratch_;
};

// The result in one pass, checked to be that of a random split, too.
Field result_of(const AggregatePtr& aggregate, const std::vector<Field>& fields, Samples& samples,
                Arena& arena) {
  Group whole(aggregate);
  for (size_t i = 0; i < fields.size(); ++i) whole.update(fields[i], i);
  std::vector<Group> parts;
  for (int i = samples.below(5); i >= 0; --i) parts.emplace_back(aggregate);
  for (size_t i = fields.size(); i-- > 0;) parts[samples.below(parts.size())].update(fields[i], i);
  for (; parts.size() > 1; parts.pop_back()) parts[samples.below(parts.size() - 1)].merge(parts.back());
  const Field result = whole.result();
  const Field merged = parts[0].result();
  RC_ASSERT(std::string(merged.view()) == std::string(result.view()) && merged.tag == result.tag);
  return Field(arena.copy(result.view()), result.tag);
}

RC_GTEST_PROP(Aggregate, StatisticsAreExactOrRoundedOnce, (uint64_t seed)) {
  Samples samples(seed);
  Arena arena;
  std::vector<Field> fields = {Field()};
  Exact sum;
  Exact squares;
  int places = 0;
  bool doubles = false;
  const int style = samples.below(5);
  const int count = 2 + samples.below(20);
  for (int i = 0; i < count; ++i) {
    Number number =
        style == 0 ? Number::integer(samples.below(2000) - 500, samples.below(3)) : samples.decimal();
    if (style == 1 || (style == 2 && samples.below(2) == 0))
      number = Number::real(samples.real(style == 1 ? 500 : 40));
    fields.push_back(format_number(number, arena));
    RC_LOG() << fields.back().view() << "\n";
    sum = sum + exact_value(number);
    squares = squares + exact_value(number) * exact_value(number);
    places = std::max<int>(places, number.scale);
    doubles |= !number.is_decimal();
  }
  const auto result = [&](auto make) {
    return read_number(result_of(make(column(), ""), fields, samples, arena), '.');
  };

  const Number total = result(make_sum);
  const BigInteger units = times_power_of_ten(sum.top, places) / sum.bottom;
  if (!doubles && abs(units) < kWidePowersOfTen[kMaxDigits]) {
    RC_ASSERT(total.is_decimal() && total.scale == places && total.units() == units);
  } else {
    RC_ASSERT(total.kind == Number::Kind::real && is_nearest(total.real_value(), sum));
  }
  RC_ASSERT(is_nearest(result(make_mean).real_value(), sum / Exact{count}));
  const Exact variance = (squares - sum * sum / Exact{count}) / Exact{count - 1};
  RC_ASSERT(is_nearest(result(make_var).real_value(), variance));
  const double root = result(make_std).real_value();
  RC_ASSERT(root == 0 || halfway(root, 0) * halfway(root, 0) <= variance);
  RC_ASSERT(variance <= halfway(root, INFINITY) * halfway(root, INFINITY));
}

RC_GTEST_PROP(Aggregate, ChoicesReturnTheFieldAsItWas, (uint64_t seed)) {
  Samples samples(seed);
  Arena arena;
  std::vector<Field> fields;
  std::vector<std::string> present;
  while (present.size() < 8) {
    const std::string text =
        present.empty() || samples.below(2) == 0 ? samples.field() : samples.respelled(present.back());
    fields.push_back(padded_field(text, arena));
    if (!text.empty()) present.push_back(text);
  }
  const auto result = [&](const AggregatePtr& aggregate) {
    return std::string(result_of(aggregate, fields, samples, arena).view());
  };
  RC_ASSERT(result(make_positional(column(), "", End::lowest)) == present.front());
  RC_ASSERT(result(make_positional(column(), "", End::highest)) == present.back());
  std::sort(present.begin(), present.end(), [](const std::string& a, const std::string& b) {
    return std::pair(sort_order(a, b), a) < std::pair(0, b);
  });
  RC_ASSERT(result(make_extreme(column(), "", End::lowest, Mixture::allowed)) == present.front());
  RC_ASSERT(result(make_extreme(column(), "", End::highest, Mixture::allowed)) == present.back());
  for (const AggregatePtr& aggregate : profile_aggregates(column())) result(aggregate);
}

TEST(Aggregate, KeptValuesTakeBoundedMemory) {
  constexpr size_t kLongest = 2000;
  const std::string text(kLongest + kPadding, 'x');
  for (const AggregatePtr& aggregate : {make_positional(column(), "", End::highest),
                                        make_extreme(column(), "", End::highest, Mixture::stops)}) {
    Group group(aggregate);
    for (size_t size = 1; size <= kLongest; ++size) group.update(Field(text.data(), size), size);
    EXPECT_EQ(group.result().size, kLongest);
    EXPECT_LE(group.heap_bytes(), 4 * kLongest);
  }
}

}  // namespace
}  // namespace wring
