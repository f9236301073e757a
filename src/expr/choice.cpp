// Logic, and the functions that choose. Each argument is evaluated only for the records that reach it.
#include <algorithm>

#include "expr/makers.h"
#include "expr/merge_values.h"
#include "expr/selection.h"

namespace wring {
namespace {

template <class T>
void scatter(const Selection& rows, const Argument& value, T* out) {
  if (rows.empty()) return;
  Values<T> values;
  rows.fetch(value, values);
  for (size_t i = 0; i < rows.size(); ++i) out[rows[i]] = values[i];
}

// There is one more value than there are tests.
template <class T>
Kernel<T> case_kernel(const std::vector<Argument>& tests, const std::vector<Argument>& values) {
  return [tests, values](const Batch& batch, Arena& arena, T* out) {
    Selection open(batch, arena);
    Selection taken(batch, arena, false);
    for (size_t k = 0; k < tests.size() && !open.empty(); ++k) {
      {
        const Arena::Scope scratch(arena);
        open.split(open.test(tests[k]), taken);
      }
      scatter(taken, values[k], out);
    }
    scatter(open, values.back(), out);
  };
}

template <class T>
Kernel<T> coalesce_kernel(const std::vector<Argument>& values) {
  return [values](const Batch& batch, Arena& arena, T* out) {
    Selection open(batch, arena);
    for (size_t k = 0; k < values.size() && !open.empty(); ++k) {
      scatter(open, values[k], out);
      open.keep_if([&](size_t i) { return out[open[i]].missing(); });
    }
  };
}

}  // namespace

ExprPtr make_and_or(const Call& call) {
  for (const Argument& argument : call.arguments) as_test(argument);
  // What a record gets if no test settles it early.
  const uint8_t undecided = call.tree.text == "and" ? 1 : 0;
  return call.test([tests = call.arguments, undecided](const Batch& batch, Arena& arena, uint8_t* out) {
    Selection open(batch, arena);
    for (size_t k = 0; k < tests.size() && !open.empty(); ++k) {
      const Arena::Scope scratch(arena);
      const uint8_t* passed = open.test(tests[k]);
      open.keep_if([passed, undecided](size_t i) { return passed[i] == undecided; });
    }
    std::fill_n(out, batch.size, undecided ^ 1);
    for (size_t i = 0, count = open.size(); i < count; ++i) out[open[i]] = undecided;
  });
}

ExprPtr make_not(const Call& call) {
  return call.test([test = as_test(call[0]).expr](const Batch& batch, Arena& arena, uint8_t* out) {
    const uint8_t* passed = test->test(batch, arena);
    for (size_t i = 0, count = batch.size; i < count; ++i) out[i] = passed[i] ^ 1;
  });
}

ExprPtr make_case(const Call& call) {
  std::vector<Argument> tests;
  std::vector<Argument> values;
  for (size_t i = 0; i < call.size(); ++i) {
    if (i % 2 == 0 && i + 1 < call.size()) {
      tests.push_back(as_test(call[i]));
    } else {
      values.push_back(call[i]);
    }
  }
  if (values.size() == tests.size()) {
    values.emplace_back(std::make_shared<Constant>(ExprNode::Traits{Type::text, {}}, "", Tag::text),
                        call.tree.span);
  }
  ExprNode::Traits traits = merge_values(call, values);
  if (traits.type == Type::number) return call.number(case_kernel<Number>(tests, values));
  if (traits.type == Type::test) return call.test(case_kernel<uint8_t>(tests, values));
  return make_node(std::move(traits), case_kernel<Field>(tests, values));
}

ExprPtr make_coalesce(const Call& call) {
  std::vector<Argument> values = call.arguments;
  ExprNode::Traits traits = merge_values(call, values);
  if (traits.type == Type::number) return call.number(coalesce_kernel<Number>(values));
  return make_node(std::move(traits), coalesce_kernel<Field>(values));
}

ExprPtr make_is_missing(const Call& call) {
  return call.test([value = call[0]](const Batch& batch, Arena& arena, uint8_t* out) {
    const auto mark_missing = [&](auto values) {
      for (size_t i = 0, count = batch.size; i < count; ++i) out[i] = values[i].missing();
    };
    if (value.type == Type::number) {
      mark_missing(value.numbers(batch, arena));
    } else {
      mark_missing(value.fields(batch, arena));
    }
  });
}

ExprPtr make_is_number(const Call& call) {
  return call.test([value = call[0]](const Batch& batch, Arena& arena, uint8_t* out) {
    const Readings readings = read_values(value.expr->column(batch, arena), value.info, batch.size, arena);
    for (size_t i = 0, count = batch.size; i < count; ++i) out[i] = readings.numbers[i].is_number();
  });
}

}  // namespace wring
