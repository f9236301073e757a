#pragma once

#include "base/buffer.h"
#include "expr/node.h"

namespace wring {

// Builds texts whose sizes are not known in advance.
class TextBuilder {
 public:
  TextBuilder(Arena& arena, const std::string& expression) : room_(arena, expression) {}

  void start(size_t row) {
    row_ = row;
    bytes_.clear();
  }
  void add(std::string_view padded) {
    room_.check(bytes_.size() + padded.size(), row_);
    bytes_.commit(copy_padded(bytes_.prepare(padded.size()), padded.data(), padded.size()));
  }
  // After at least one add().
  Field finish() {
    char* text = room_.take(bytes_.size(), row_);
    return Field(std::string_view(text, copy_padded(text, bytes_.data(), bytes_.size())));
  }

 private:
  TextRoom room_;
  Buffer bytes_;
  size_t row_ = 0;
};

}  // namespace wring
