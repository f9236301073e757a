#pragma once

#include <cstddef>
#include <cstdint>

namespace wring {

// 0 if the system does not say.
uint64_t resident_memory();

// Whether `bytes` more would leave the process too little of --memory for blocks and tables. Asks the system.
bool memory_is_full(size_t bytes);

// The shares do not foresee how often steps copy a very large record. So where one is about to be copied,
// this throws an Error that names --memory if the process is close to what it may take.
void require_room_for_copies(size_t record_bytes, size_t copies);

}  // namespace wring
