// The syntax tree. Parameters are already replaced by their values, as data.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"

namespace wring {

using Parameters = std::map<std::string, std::string>;

namespace ast {

struct Name {
  std::string text;
  Span span;
};

// A string literal, or a parameter standing for one.
struct Text {
  std::string value;
  Span span;
  // The [begin, end) ranges of `value` that came from parameters, and so hold no syntax such as {column}.
  std::vector<std::pair<size_t, size_t>> from_parameters = {};
};

struct Expr {
  enum class Kind {
    column,     // text: the name.
    number,     // text: the literal, perhaps with a leading minus.
    string,     // text: the value.
    parameter,  // text: the value, which compares like a field.
    call,       // text: a function's name, or an operator: "+", "==", "and", "in", "negate".
    range,      // arguments: the first and last column of a..b.
  };
  Kind kind = Kind::column;
  std::string text;
  Span span;
  std::vector<Expr> arguments = {};
  std::string label = {};  // The NAME of an argument written NAME=VALUE.
  // A run such as a + b - c, a * b / c or a or b or c is one call, so that a long one is not deep. In a call
  // of "+" or "*", this is the operator that stands before each argument but the first.
  char joined_by = 0;
};

// The expression as a program would spell it, shortened if long.
std::string describe(const Expr& tree);

// Each item is a column, a range or a call of cols().
using ColumnList = std::vector<Expr>;

struct Assignment {
  Name name;  // Empty where the step allows an unnamed expression.
  Expr value;
};

}  // namespace ast
}  // namespace wring
