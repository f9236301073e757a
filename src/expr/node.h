// What operators and functions are built from: compiled arguments, and nodes that run a loop over a batch.
#pragma once

#include <optional>
#include <vector>

#include "expr/expr.h"
#include "lang/options.h"

namespace wring {

// One value for each record, or with a zero mask, one for them all.
template <class T>
struct Values {
  const T* data = nullptr;
  size_t mask = ~size_t{0};

  const T& operator[](size_t row) const { return data[row & mask]; }
};

// Valid UTF-8.
struct Texts : Values<Field> {
  bool ascii = false;  // Every one is.
};

// The columns that an expression reads, in order; nothing if they are not known.
using Reads = std::optional<std::vector<size_t>>;

class ExprNode : public Expr {
 public:
  struct Traits {
    Type type;
    ColumnInfo info;
    Reads reads = std::vector<size_t>();
    bool date = false;  // Every value is an ISO date or missing.
  };

  explicit ExprNode(Traits traits) : traits_(std::move(traits)) {}

  Type type() const final { return traits_.type; }
  ColumnInfo info() const final { return traits_.info; }
  const Traits& traits() const { return traits_; }

 private:
  Traits traits_;
};

class Constant final : public ExprNode {
 public:
  Constant(Traits traits, std::string_view text, Tag tag);

  Column column(const Batch& batch, Arena& arena) const override;
  const Field& field() const { return field_; }
  const Number& number() const { return number_; }  // Perhaps Kind::text.

 private:
  std::string padded_;
  Field field_;
  Number number_;
};

// A compiled argument. A constant one is converted once, not for each record.
struct Argument : ExprNode::Traits {
  Argument(ExprPtr compiled, Span where);

  Values<Field> fields(const Batch& batch, Arena& arena) const;
  Texts texts(const Batch& batch, Arena& arena) const;
  Values<Number> numbers(const Batch& batch, Arena& arena) const;

  // The text of an argument that must be the same for every record. `what` names it in the ProgramError.
  std::string_view constant_text(std::string_view what) const;

  ExprPtr expr;
  Span span;
  const Constant* constant;
};

// Each returns `argument`, or throws ProgramError if it can never be of that kind.
const Argument& as_number(const Argument& argument);
const Argument& as_test(const Argument& argument);

// An argument that counts something.
class WholeArgument {
 public:
  enum class Range { any, from_zero, position };
  static constexpr int64_t kMissing = INT64_MIN;

  WholeArgument(const Argument& argument, Range range);
  explicit WholeArgument(int64_t constant) : constant_(constant) {}

  std::optional<int64_t> constant() const { return constant_; }
  // Huge values are clamped, far beyond any length or date.
  Values<int64_t> values(const Batch& batch, Arena& arena) const;

 private:
  int64_t convert(const Number& number, size_t row) const;

  std::optional<Argument> argument_;
  Range range_ = Range::any;
  std::optional<int64_t> constant_;
};

// Fills `out` with a value for each of the batch's records.
template <class T>
using Kernel = std::function<void(const Batch& batch, Arena& arena, T* out)>;

// A call of a function or operator, with its arguments compiled and their number checked.
struct Call {
  const ast::Expr& tree;
  const Scope& scope;
  std::vector<Argument> arguments = {};
  Options options = {};  // The arguments written NAME=VALUE.

  size_t size() const { return arguments.size(); }
  const Argument& operator[](size_t index) const { return arguments[index]; }
  WholeArgument whole(size_t index, WholeArgument::Range range, int64_t if_absent = 0) const;

  // Those of a result of this type. Text keeps the decimal mark of the first argument.
  ExprNode::Traits traits(Type type) const;

  ExprPtr text(Kernel<Field> kernel) const;
  ExprPtr number(Kernel<Number> kernel) const;
  ExprPtr test(Kernel<uint8_t> kernel) const;
};

ExprPtr make_node(ExprNode::Traits traits, Kernel<Field> kernel);

// Hands out room for a batch's computed text, and refuses what passes the record limit or the memory budget.
class TextRoom {
 public:
  TextRoom(Arena& arena, const std::string& expression);

  // kPadding more bytes may be written.
  char* take(size_t size, size_t row) {
    count(size, row);
    char* room = arena_.text(size);
    arena_.shrink_to(room + size);
    return room;
  }
  // For text that was put in the arena by other means.
  void count(size_t size, size_t row) {
    check(size, row);
    left_ -= size;
  }
  // The last `unused` bytes of the latest room, which start at `end`.
  void give_back(char* end, size_t unused) {
    arena_.shrink_to(end);
    left_ += unused;
  }
  void check(size_t size, size_t row) const {
    if (size + spare_ > left_ || size > largest_) check_closely(size, row);
  }

 private:
  void check_closely(size_t size, size_t row) const;

  Arena& arena_;
  const std::string& expression_;
  size_t largest_;
  size_t left_;
  size_t spare_;  // Only for the first record, if the others can wait for another batch.
};

// Values read as numbers where they are such.
struct Readings {
  Values<Number> numbers;
  Values<Field> fields;  // No data if the numbers were computed.

  Field field(size_t row, Arena& arena) const {
    return fields.data != nullptr ? fields[row] : format_number(numbers[row], arena);
  }
};

[[noreturn]] void throw_doubtful_mark(const Field& field, size_t row, const ColumnInfo& column);

// Text is accepted, unless it is a number under a contradicting decimal mark.
Readings read_values(const Column& column, const ColumnInfo& info, size_t count, Arena& arena);

Field truth_field(bool value);
// true or false, in any letter case. Throws the RowError for anything else.
bool read_truth(const Field& field, size_t row, const ColumnInfo& column);

// "NAME is "VALUE"", to start a message about a record.
std::string describe_value(const ColumnInfo& column, const Field& field);
[[noreturn]] void throw_not_number(const Field& field, size_t row, const ColumnInfo& column);
[[noreturn]] void throw_not_utf8(const Field& field, size_t row, const ColumnInfo& column);

}  // namespace wring
