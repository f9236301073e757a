// Sources that add what passes through them to counters().
#pragma once

#include <memory>
#include <string>

#include "io/input.h"

namespace wring {

std::unique_ptr<ByteSource> count_stored_bytes(std::unique_ptr<ByteSource> source);
// Also enforces --max-input.
std::unique_ptr<ByteSource> count_input_bytes(std::unique_ptr<ByteSource> source, std::string name);

[[noreturn]] void throw_past_max_input(const std::string& name);

}  // namespace wring
