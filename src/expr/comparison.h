#pragma once

#include "expr/node.h"

namespace wring {

// One of == != < <= > >= between two arguments.
class Comparison {
 public:
  Comparison(std::string_view spelling, const Argument& left, const Argument& right);

  // The caller evaluates the left side, so that `in` can do that once for all of its list.
  void run(const Column& left, const Batch& batch, Arena& arena, uint8_t* out) const;

 private:
  enum class Rule { values, bytes, dates, truths };

  uint8_t accepts(int order) const { return accepted_ >> (order + 1) & 1; }
  bool orders() const;
  void compare_as_values(const Column& left, const Batch& batch, Arena& arena, uint8_t* out) const;
  uint8_t compare_unlike(const Readings& left, const Readings& right, size_t row, Arena& arena) const;
  void compare_as_bytes(const Field* left, Values<Field> right, size_t count, uint8_t* out) const;
  void compare_as_dates(const Field* left, Values<Field> right, size_t count, uint8_t* out) const;

  Argument left_;
  Argument right_;
  Rule rule_ = Rule::values;
  uint8_t accepted_ = 0;  // A bit each for less, equal and greater.
};

// Whether comparing with `value` needs characters: it is a constant in UTF-8 that is not ASCII.
bool needs_characters(const Argument& value);

}  // namespace wring
