#pragma once

#include <atomic>
#include <cstddef>

#include "base/budget.h"

namespace wring {

// Memory that is nice to have. All such claims together take at most half of the transit budget, and leave
// the rest to decoder windows and long records, which cannot do without.
class SpareMemory {
 public:
  SpareMemory() = default;
  ~SpareMemory() { shrink(size()); }

  static bool has_room(size_t bytes) { return total_ + bytes <= Reservation::limit() / 2; }

  [[nodiscard]] bool try_grow(size_t bytes) {
    if (!has_room(bytes) || !reservation_.try_grow(bytes)) return false;
    total_ += bytes;
    return true;
  }
  void shrink(size_t bytes) {
    reservation_.shrink(bytes);
    total_ -= bytes;
  }
  size_t size() const { return reservation_.size(); }

 private:
  static inline std::atomic<size_t> total_ = 0;
  Reservation reservation_;
};

}  // namespace wring
