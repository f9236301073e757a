#pragma once

#include <new>
#include <type_traits>
#include <vector>

#include "base/buffer.h"

namespace wring {

// Bump allocation with stable addresses, freed in stack order. Destructors never run.
// kPadding bytes after any allocation may be read.
class Arena {
 public:
  // Frees, when it ends, all that was allocated during its life.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), used_chunks_(arena.used_chunks_), next_(arena.next_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { arena_.rewind(used_chunks_, next_); }

   private:
    Arena& arena_;
    size_t used_chunks_;
    char* next_;
  };

  Arena() = default;
  // For an owner with a small share of the budget.
  explicit Arena(size_t largest_chunk) : largest_chunk_(largest_chunk) {}

  // Uninitialised.
  template <class T>
  T* array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= 16);
    const size_t bytes = count * sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    char* start = next_ + (-reinterpret_cast<uintptr_t>(next_) & (alignof(T) - 1));
    if (static_cast<ptrdiff_t>(bytes) >= limit_ - start) start = next_chunk(bytes);
    next_ = start + bytes;
    return reinterpret_cast<T*>(start);
  }

  template <class T, class... Args>
  T* make(Args&&... args) {
    return new (array<T>(1)) T(std::forward<Args>(args)...);
  }

  // Room for `bytes`, plus padding that may be written. Hand back the unused part with shrink_to().
  char* text(size_t bytes) { return array<char>(bytes + kPadding); }
  // Ends the latest allocation at `end`.
  void shrink_to(char* end) { next_ = end; }

  // Aligned for any state.
  char* zeroed(size_t bytes) {
    constexpr size_t kStep = 32;
    char* const start = reinterpret_cast<char*>(array<uint64_t>(bytes / 8 + kStep / 8));
    for (size_t at = 0; at < bytes; at += kStep) std::memset(start + at, 0, kStep);
    shrink_to(start + bytes);
    return start;
  }

  std::string_view copy(std::string_view bytes) {
    char* to = array<char>(bytes.size());
    if (!bytes.empty()) std::memcpy(to, bytes.data(), bytes.size());
    return {to, bytes.size()};
  }

  // Frees every allocation and keeps the memory for reuse.
  void clear() { rewind(0, nullptr); }
  // The same, but gives back what allocations larger than a chunk took.
  void clear_and_trim() {
    clear();
    std::erase_if(chunks_, [this](const Buffer& chunk) { return chunk.capacity() > largest_chunk_; });
  }
  size_t used() const {
    return used_chunks_ == 0 ? 0 : full_bytes_ + (next_ - chunks_[used_chunks_ - 1].data());
  }

 private:
  char* next_chunk(size_t bytes);
  void rewind(size_t used_chunks, char* next);

  std::vector<Buffer> chunks_;
  size_t used_chunks_ = 0;
  size_t full_bytes_ = 0;  // In the used chunks before the current one.
  size_t largest_chunk_ = size_t{1} << 20;
  char* next_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace wring
