#pragma once

#include <algorithm>

#include "base/arena.h"
#include "data/field.h"
#include "data/order_key.h"

namespace wring {

// A copy of a field inside an aggregate's state. All-zero bytes are missing. A long one lives in the heap, in
// room that is reused and at least doubles, so replacing it any number of times takes bounded memory.
class KeptField {
 public:
  bool missing() const { return size_ == 0; }
  // Not always followed by padding.
  std::string_view view() const { return {on_heap_ ? room_.data : bytes_, size_}; }
  Tag tag() const { return tag_; }
  Field copy(Arena& arena) const { return Field(arena.copy(view()), tag_); }

  void assign(const Field& field, Arena& heap) {
    size_ = field.size;
    tag_ = field.tag;
    if (!on_heap_ && size_ <= sizeof bytes_) {
      std::memcpy(bytes_, field.data, sizeof bytes_);
      return;
    }
    if (!on_heap_ || size_ > room_.capacity) {
      const size_t capacity = std::max<size_t>(size_, on_heap_ ? 2 * room_.capacity : 0);
      room_ = {heap.array<char>(capacity), capacity};
      on_heap_ = true;
    }
    std::memcpy(room_.data, field.data, size_);
  }

  void save(Buffer& out) const {
    char* to =
        encode_count(out.prepare(size_ + sizeof(uint64_t)), uint64_t{size_} << 2 | static_cast<int>(tag_));
    if (on_heap_) {
      std::memcpy(to, room_.data, size_);
    } else {
      store(to, bytes_);
    }
    out.commit(to + size_);
  }
  // The result points into the saved bytes.
  static Field read(const char*& saved) {
    const uint64_t head = decode_count(saved);
    const Field field(saved, head >> 2, static_cast<Tag>(head & 3));
    saved += field.size;
    return field;
  }

 private:
  struct Room {
    char* data;
    size_t capacity;
  };
  union {
    char bytes_[sizeof(Room)];
    Room room_;
  };
  uint32_t size_;
  Tag tag_;
  bool on_heap_;
};

}  // namespace wring
