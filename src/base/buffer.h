#pragma once

#include <string_view>
#include <utility>

#include "base/bytes.h"

namespace wring {

// Growable uninitialised bytes, followed by kPadding spare ones. Large buffers are mapped, so they grow
// without copying, use huge pages, and go back to the system when freed.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t capacity) { reserve(capacity); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer();

  char* data() const { return data_; }
  char* end() const { return data_ + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  size_t capacity() const { return capacity_; }
  std::string_view view() const { return {data_, size_}; }

  void reserve(size_t capacity) {
    if (capacity > capacity_ || data_ == nullptr) grow(capacity);
  }
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }
  void clear() { size_ = 0; }
  void erase_front(size_t count) {
    size_ -= count;
    if (count > 0) std::memmove(data_, data_ + count, size_);
  }

  // Gives the memory of the first `bytes` back to the system, where that is worth it. Their content is lost.
  void forget(size_t bytes);

  // Makes room for `bytes` more and returns where they go; commit() then marks the end of what was written.
  char* prepare(size_t bytes) {
    reserve(size_ + bytes);
    return end();
  }
  void commit(const char* new_end) { size_ = new_end - data_; }

  void append(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(prepare(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  void push_back(char byte) { commit(store(prepare(1), byte)); }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  void grow(size_t capacity);

  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace wring
