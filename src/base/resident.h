#pragma once

#include <cstddef>

namespace wring {

// Whether `bytes` more would leave the process too little of --memory for blocks and tables. Asks the system.
bool memory_is_full(size_t bytes);

}  // namespace wring
