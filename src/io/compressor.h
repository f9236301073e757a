// Output compression. Each block becomes an independent member or frame, so workers compress in parallel
// and readers can decompress in parallel.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "io/output.h"

namespace wring {

enum class Codec { none, gzip, zstd, bzip2, xz, lz4, zip };

struct Compression {
  Codec codec = Codec::none;
  std::optional<int> level;
};

// Takes ".gz" and the like off `name`, in any letter case.
Codec take_codec_suffix(std::string& name);
// For compress= and level=. Throws UsageError.
Codec parse_codec(std::string_view name);
void check_level(const Compression& compression);

// Below this many bytes a block compresses noticeably worse, so writers gather smaller ones.
size_t worthwhile_block_size(Codec codec);

// One per thread.
class Compressor {
 public:
  virtual ~Compressor() = default;
  // Appends to `out`. Results may be joined in any number and written to a framed sink.
  virtual void compress(std::string_view block, Buffer& out) = 0;
};

// Null for Codec::none.
std::unique_ptr<Compressor> make_compressor(const Compression& compression);

// Wraps `sink` in what the codec needs around whole compressed blocks: a zip's headers and directory, and
// an empty member if no block ever comes. Closing it closes `sink`.
std::unique_ptr<ByteSink> frame_output(ByteSink& sink, Codec codec, const std::string& member_name);

}  // namespace wring
