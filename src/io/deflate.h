// The compressors built on deflate, and the zip container.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/compressor.h"

namespace wring {

// ISA-L's inflate for other processors can mistake a block for the last one.
#ifdef __x86_64__
inline constexpr bool kUsesIsal = true;
#else
inline constexpr bool kUsesIsal = false;
#endif

// The gzip extra field in which wring stores a member's whole size, as four bytes.
constexpr std::string_view kGzipSizeField = "WR";

std::unique_ptr<Compressor> make_gzip_compressor(std::optional<int> level);

// Its results mean something only to frame_zip().
std::unique_ptr<Compressor> make_zip_compressor(std::optional<int> level);
std::unique_ptr<ByteSink> frame_zip(ByteSink& sink, const std::string& member_name);

}  // namespace wring
