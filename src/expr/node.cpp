#include "expr/node.h"

#include <algorithm>

#include "base/budget.h"
#include "base/message.h"
#include "base/settings.h"
#include "data/arithmetic.h"
#include "expr/out_of_room.h"
#include "expr/text_kernels.h"

namespace wring {
namespace {

template <class T>
class KernelNode : public ExprNode {
 public:
  KernelNode(Traits traits, Kernel<T> kernel) : ExprNode(std::move(traits)), kernel_(std::move(kernel)) {}

 protected:
  const T* run(const Batch& batch, Arena& arena) const {
    T* out = arena.array<T>(batch.size);
    if (batch.size > 0) kernel_(batch, arena, out);
    return out;
  }

 private:
  Kernel<T> kernel_;
};

struct TextNode final : KernelNode<Field> {
  using KernelNode::KernelNode;
  Column column(const Batch& batch, Arena& arena) const override { return Column::of(run(batch, arena)); }
};

struct NumberNode final : KernelNode<Number> {
  using KernelNode::KernelNode;
  Column column(const Batch& batch, Arena& arena) const override { return Column::of(run(batch, arena)); }
  const Number* numbers(const Batch& batch, Arena& arena) const override { return run(batch, arena); }
};

struct TestNode final : KernelNode<uint8_t> {
  using KernelNode::KernelNode;
  const uint8_t* test(const Batch& batch, Arena& arena) const override { return run(batch, arena); }
  Column column(const Batch& batch, Arena& arena) const override {
    const Field words[] = {truth_field(false), truth_field(true)};
    const uint8_t* passed = run(batch, arena);
    auto* out = arena.array<Field>(batch.size);
    for (size_t i = 0; i < batch.size; ++i) out[i] = words[passed[i]];
    return Column::of(out);
  }
};

ExprNode::Traits traits_of(const Expr& expr) {
  const auto* node = dynamic_cast<const ExprNode*>(&expr);
  return node != nullptr ? node->traits() : ExprNode::Traits{expr.type(), expr.info(), std::nullopt};
}

Reads reads_of(const std::vector<Argument>& arguments) {
  std::vector<size_t> all;
  for (const Argument& argument : arguments) {
    if (!argument.reads) return std::nullopt;
    all.insert(all.end(), argument.reads->begin(), argument.reads->end());
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace

Constant::Constant(Traits traits, std::string_view text, Tag tag)
    : ExprNode(std::move(traits)),
      padded_(std::string(text).append(kPadding, '\0')),
      field_(padded_.data(), text.size(), text.empty() ? Tag::text : tag),
      number_(read_number(field_, info().decimal.mark)) {}

Column Constant::column(const Batch& batch, Arena& arena) const {
  auto* out = arena.array<Field>(batch.size);
  std::fill_n(out, batch.size, field_);
  return Column::of(out);
}

Argument::Argument(ExprPtr compiled, Span where)
    : Traits(traits_of(*compiled)),
      expr(std::move(compiled)),
      span(where),
      constant(dynamic_cast<const Constant*>(expr.get())) {}

Values<Field> Argument::fields(const Batch& batch, Arena& arena) const {
  if (constant != nullptr) return {&constant->field(), 0};
  return {expr->fields(batch, arena)};
}

Texts Argument::texts(const Batch& batch, Arena& arena) const {
  const Values<Field> values = fields(batch, arena);
  const size_t count = constant != nullptr ? 1 : batch.size;
  const size_t ascii = count_leading_ascii(values.data, count);
  if (ascii < count) require_utf8(values.data, count, info);
  return {values, ascii == count};
}

Values<Number> Argument::numbers(const Batch& batch, Arena& arena) const {
  if (constant != nullptr && !constant->number().is_text()) return {&constant->number(), 0};
  return {expr->numbers(batch, arena)};
}

std::string_view Argument::constant_text(std::string_view what) const {
  if (constant == nullptr) throw ProgramError(span, "{} must be a string in quotes, or a parameter", what);
  return constant->field().view();
}

const Argument& as_number(const Argument& argument) {
  if (argument.type == Type::test) {
    throw ProgramError(argument.span, "a number is needed here, not a test; write if(TEST, 1, 0)");
  }
  if (argument.date) {
    throw ProgramError(argument.span, "a number is needed here, not a date; use date_add() or date_diff()");
  }
  if (argument.type == Type::text && argument.constant != nullptr && argument.constant->number().is_text()) {
    throw ProgramError(argument.span,
                       "a number is needed here, not the text {}; concat(a, b) joins texts, and a column's "
                       "name goes bare or in `backticks`",
                       show(argument.constant->field().view()));
  }
  return argument;
}

const Argument& as_test(const Argument& argument) {
  if (argument.type == Type::test || argument.type == Type::field) return argument;
  throw ProgramError(argument.span, "a test is needed here, not {}; compare it, as in x > 0 or x in (1, 2)",
                     argument.type == Type::number ? "a number" : "text");
}

WholeArgument::WholeArgument(const Argument& argument, Range range)
    : argument_(as_number(argument)), range_(range) {
  if (argument.constant == nullptr || argument.constant->number().is_text()) return;
  try {
    constant_ = convert(argument.constant->number(), 0);
  } catch (const RowError& error) {
    throw ProgramError(argument.span, "{}", error.what());
  }
}

int64_t WholeArgument::convert(const Number& number, size_t row) const {
  constexpr int64_t kHuge = int64_t{1} << 40;
  if (number.missing()) return kMissing;
  int64_t value = std::clamp(number.low, -kHuge, kHuge);
  bool whole = true;
  if (number.kind != Number::Kind::small || number.scale != 0) {
    whole = compare(number, round_to(number, 0, Rounding::floor)) == 0;
    value = static_cast<int64_t>(std::clamp<double>(to_double(number), -kHuge, kHuge));
  }
  const bool outside = (range_ == Range::from_zero && value < 0) || (range_ == Range::position && value == 0);
  if (whole && !outside) return value;
  Arena arena;
  throw RowError(row, "{}, but {}", describe_value(argument_->info, format_number(number, arena)),
                 !whole                      ? "a whole number is needed; use round()"
                 : range_ == Range::position ? "positions count from 1, or back from -1"
                                             : "this argument cannot be negative");
}

Values<int64_t> WholeArgument::values(const Batch& batch, Arena& arena) const {
  if (constant_) return {&*constant_, 0};
  const Values<Number> numbers = argument_->numbers(batch, arena);
  auto* out = arena.array<int64_t>(batch.size);
  for (size_t i = 0; i < batch.size; ++i) out[i] = convert(numbers[i], i);
  return {out};
}

WholeArgument Call::whole(size_t index, WholeArgument::Range range, int64_t if_absent) const {
  return index < size() ? WholeArgument(arguments[index], range) : WholeArgument(if_absent);
}

ExprNode::Traits Call::traits(Type type) const {
  const bool tagged = type == Type::number || type == Type::test;
  const DecimalMark mark = tagged || arguments.empty() ? DecimalMark{} : arguments[0].info.decimal;
  return {type, {ast::describe(tree), mark, tagged}, reads_of(arguments)};
}

ExprPtr make_node(ExprNode::Traits traits, Kernel<Field> kernel) {
  return std::make_shared<TextNode>(std::move(traits), std::move(kernel));
}

ExprPtr Call::text(Kernel<Field> kernel) const { return make_node(traits(Type::field), std::move(kernel)); }

ExprPtr Call::number(Kernel<Number> kernel) const {
  return std::make_shared<NumberNode>(traits(Type::number), std::move(kernel));
}

ExprPtr Call::test(Kernel<uint8_t> kernel) const {
  return std::make_shared<TestNode>(traits(Type::test), std::move(kernel));
}

TextRoom::TextRoom(Arena& arena, const std::string& expression)
    : arena_(arena),
      expression_(expression),
      largest_(kMaxRecordSize),
      left_(Reservation::limit()),
      spare_(DivisibleBatch::is_current ? left_ - std::min(left_, 4 * batch_byte_limit()) : 0) {}

void TextRoom::check_closely(size_t size, size_t row) const {
  if (size > largest_) {
    throw RowError(row, "{} would be longer than a record may be, which is {}", printable(expression_),
                   format_size(largest_));
  }
  if (row == 0 && size <= left_) return;
  throw OutOfRoom(row, "the results of {} do not fit in memory; raise --memory, or lower --block-size",
                  printable(expression_));
}

}  // namespace wring
