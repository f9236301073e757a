// Small files, in one piece.
#pragma once

#include <string>

#include "io/output.h"

namespace wring {

std::string read_whole_file(const std::string& path);

// As one of `outputs`.
void write_whole_file(Outputs& outputs, const std::string& path, std::string_view bytes);
// On its own, atomically. The path "-" is standard output.
void write_whole_file(const std::string& path, std::string_view bytes);

}  // namespace wring
