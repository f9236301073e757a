#pragma once

#include <algorithm>
#include <span>

#include "base/arena.h"

namespace wring {

// A growing array in an arena, for results whose count is not known beforehand.
template <class T>
class ArenaList {
 public:
  explicit ArenaList(Arena& arena, size_t expected = 0)
      : arena_(&arena), begin_(arena.array<T>(expected)), end_(begin_), limit_(begin_ + expected) {}

  size_t size() const { return end_ - begin_; }
  std::span<T> items() const { return {begin_, end_}; }
  void truncate(size_t size) { end_ = begin_ + size; }
  void push_back(const T& item) {
    if (end_ == limit_) [[unlikely]] {
      grow();
    }
    *end_++ = item;
  }

 private:
  void grow() {
    const size_t capacity = std::max<size_t>(size() * 2, 16);
    T* const moved = arena_->array<T>(capacity);
    end_ = std::copy(begin_, end_, moved);
    begin_ = moved;
    limit_ = moved + capacity;
  }

  Arena* arena_;
  T* begin_;
  T* end_;
  T* limit_;
};

}  // namespace wring
