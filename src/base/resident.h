#pragma once

#include <cstddef>
#include <cstdint>

namespace wring {

// 0 if the system does not say.
uint64_t resident_memory();

// Whether `bytes` more would leave the process too little of --memory for blocks and tables. Asks the system.
bool memory_is_full(size_t bytes);

}  // namespace wring
