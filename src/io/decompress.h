#pragma once

#include <memory>
#include <string>

#include "io/container.h"

namespace wring {

// All the members of `in`, which starts with one. Only zeros may follow the last. `name` is for messages.
std::unique_ptr<ByteSource> decompress(std::unique_ptr<Lookahead> in, const Container& codec,
                                       std::string name);

}  // namespace wring
