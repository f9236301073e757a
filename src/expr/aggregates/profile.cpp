#include "expr/aggregates/profile.h"

#include <algorithm>

#include "data/date_parse.h"
#include "data/spelling.h"
#include "expr/aggregates/factories.h"
#include "expr/aggregates/typed_aggregate.h"
#include "filters/utf8.h"

namespace wring {
namespace {

// Bits, such that the kind of a column is the union of its values' kinds.
enum KindBits : uint8_t { kEmpty = 0, kInteger = 1, kDecimal = 3, kDate = 4, kText = 7 };

struct Kinds {
  uint64_t bits;

  void add(const Field& field, char mark) {
    if (bits == kText) return;
    if (Spelling spelling; scan_number(field, mark, spelling)) {
      bits |= spelling.integer ? kInteger : kDecimal;
    } else {
      bits |= is_iso_date(field.view()) ? kDate : kText;
    }
  }
  void save(Buffer& out) const { out.push_back(static_cast<char>(bits)); }
  const char* merge(const char* saved, Arena& /*heap*/) {
    bits |= *saved;
    return saved + 1;
  }
  std::string_view name() const {
    switch (bits) {
      case kEmpty: return "empty";
      case kInteger: return "integer";
      case kDecimal: return "decimal";
      case kDate: return "date";
      default: return "text";
    }
  }
};

class Kind final : public MergingAggregate<Kinds> {
 public:
  using MergingAggregate::MergingAggregate;

  ColumnInfo info() const override { return {.name = name_}; }
  Type type() const override { return Type::field; }

  void update(States states, const AggregateInput& input, const Origins&, Arena&) const override {
    for (size_t i = 0; i < states.count; ++i) {
      if (!input.fields[i].missing()) as_state(states[i]).add(input.fields[i], mark_);
    }
  }
  Column finish(States states, Arena& arena) const override {
    return results(states, arena, [&](const Kinds& kinds) { return Field(arena.copy(kinds.name())); });
  }

 private:
  char mark_ = argument_->info().decimal.mark;
};

uint64_t count_characters(std::string_view text) {
  if (is_ascii(text)) return text.size();
  uint64_t count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(first_rune(text).size);
  return count;
}

struct Widest : Counter {
  const char* merge(const char* saved, Arena& /*heap*/) {
    count = std::max(count, decode_count(saved));
    return saved;
  }
};

class Width final : public MergingAggregate<Widest> {
 public:
  using MergingAggregate::MergingAggregate;

  void update(States states, const AggregateInput& input, const Origins&, Arena&) const override {
    for (size_t i = 0; i < states.count; ++i) {
      uint64_t& width = as_state(states[i]).count;
      if (input.fields[i].size > width) width = std::max(width, count_characters(input.fields[i].view()));
    }
  }
  Column finish(States states, Arena& arena) const override {
    return results(states, arena, [](const Widest& widest) { return Number::integer(widest.count); });
  }
};

}  // namespace

std::vector<AggregatePtr> profile_aggregates(const ExprPtr& column) {
  return {std::make_shared<Kind>(column, "kind"),
          make_count(column, "count"),
          make_missing(column, "missing"),
          make_distinct(column, "distinct"),
          make_extreme(column, "min", End::lowest, Mixture::allowed),
          make_extreme(column, "max", End::highest, Mixture::allowed),
          make_mean_unless_text(column, "mean"),
          std::make_shared<Width>(column, "width")};
}

}  // namespace wring
