#include "expr/merge_values.h"

#include <algorithm>

namespace wring {
namespace {

Argument with_mark(const Argument& value, char mark) {
  ExprNode::Traits traits = value;
  traits.info.decimal = {mark};
  const auto respell = [value, mark](const Batch& batch, Arena& arena, Field* out) {
    const char old_mark = value.info.decimal.mark;
    const Values<Field> fields = value.fields(batch, arena);
    for (size_t i = 0; i < batch.size; ++i) {
      out[i] = fields[i];
      if (out[i].tag != Tag::text || !read_number(out[i], old_mark).is_number()) continue;
      char* text = arena.array<char>(out[i].size);
      std::replace_copy(out[i].data, out[i].data + out[i].size, text, old_mark, mark);
      out[i].data = text;
    }
  };
  return {make_node(std::move(traits), respell), value.span};
}

}  // namespace

ExprNode::Traits merge_values(const Call& call, std::vector<Argument>& values) {
  std::optional<Type> type;
  std::optional<DecimalMark> mark;
  bool tagged = false;
  bool date = true;
  for (const Argument& value : values) {
    // "" fits any type but a test, which is never missing.
    if (value.constant != nullptr && value.constant->field().missing()) continue;
    type = !type || type == value.type ? value.type : Type::field;
    tagged |= value.info.tagged;
    date &= value.date;
    // Where marks differ, the one that the output has wins.
    const bool is_read = value.type == Type::field && value.constant == nullptr;
    if (is_read && (!mark || (mark->mark != call.scope.schema.decimal_mark &&
                              value.info.decimal.mark == call.scope.schema.decimal_mark)))
      mark = value.info.decimal;
  }
  const auto is_test = [](const Argument& value) { return value.type == Type::test; };
  if (type == Type::test && !std::all_of(values.begin(), values.end(), is_test)) type = Type::field;

  ExprNode::Traits traits = call.traits(type.value_or(Type::field));
  traits.info.decimal = mark.value_or(DecimalMark{});
  traits.info.tagged = tagged;
  traits.date = date && type;
  for (Argument& value : values) {
    const bool differs = value.type == Type::field && value.info.decimal.mark != traits.info.decimal.mark;
    if (differs) value = with_mark(value, traits.info.decimal.mark);
  }
  return traits;
}

}  // namespace wring
