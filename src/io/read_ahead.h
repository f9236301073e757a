// Byte sources that are filled by a thread of their own, through a bounded buffer.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "io/input.h"

namespace wring {

// Takes bytes, waiting while the buffer is full. Throws Cancelled once they are no longer wanted.
using PushBytes = std::function<void(std::string_view)>;

// Starts `producer` at once. Its return is the end of the stream, and what it throws is thrown by read(),
// after the bytes before it. Destroying the source cancels the producer and waits for it.
// `buffer_size` is charged to the budget, and lowered if it does not fit.
std::unique_ptr<ByteSource> pull_from(std::function<void(const PushBytes&)> producer, size_t buffer_size);

// Reads `source` ahead of its consumer, on the same terms.
std::unique_ptr<ByteSource> read_ahead(std::unique_ptr<ByteSource> source, size_t buffer_size);

// Whether the calling thread is one of those that these functions start.
bool is_reading_ahead();

}  // namespace wring
