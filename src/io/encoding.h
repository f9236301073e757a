// Conversion between UTF-8 and any encoding that iconv knows.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "io/input.h"

namespace wring {

// Throws a UsageError unless iconv knows the name.
void check_encoding(const std::string& encoding);

// `source` as UTF-8. `name` is for messages.
std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> source, const std::string& encoding,
                                        const std::string& name);

class Iconv;

// From UTF-8. One per thread.
class TextEncoder {
 public:
  explicit TextEncoder(const std::string& encoding);  // Throws UsageError.
  ~TextEncoder();

  // What a file starts with, once: the byte-order mark of "UTF-16", and usually nothing.
  std::string_view preamble() const { return preamble_; }

  // Appends `text`, which is whole characters, to `out`. Results may be joined in any order.
  // Returns text.size(), or else the offset of a character that is invalid or that the encoding lacks.
  [[nodiscard]] size_t encode(std::string_view text, Buffer& out);

 private:
  std::unique_ptr<Iconv> iconv_;
  std::string preamble_;
};

}  // namespace wring
