#pragma once

#include <cstdint>

#include "base/arena.h"

namespace wring {

// The values at `rows`; without `rows`, or without values, `values` itself.
template <class T>
const T* gather(const T* values, const uint32_t* rows, size_t count, Arena& arena) {
  if (rows == nullptr || values == nullptr) return values;
  T* out = arena.array<T>(count);
  for (size_t i = 0; i < count; ++i) out[i] = values[rows[i]];
  return out;
}

}  // namespace wring
