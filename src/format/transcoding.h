#pragma once

#include "format/encoder.h"

namespace wring {

// `encoder`, with its UTF-8 converted to `encoding`.
std::unique_ptr<Encoder> transcoded(std::unique_ptr<Encoder> encoder, const Schema& schema,
                                    const std::string& encoding);

// For a value that cannot be written in `encoding`, because that lacks a character or the value is not UTF-8.
[[noreturn]] void throw_unencodable(size_t row, std::string_view column, std::string_view value,
                                    std::string_view encoding);

}  // namespace wring
