// The decompression libraries behind one interface. Container's table says which is which.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/error.h"

namespace wring {

// What is wrong with the compressed bytes, such as "wrong checksum". The catcher knows whose they are.
class Damage : public Error {
 public:
  using Error::Error;
};

class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Takes what it uses off the front of `in`, and what it fills off the front of `out`, even if it throws.
  // Neither may pass 1G. True at the end of a member, after which it is ready for the next.
  virtual bool decode(std::string_view& in, std::span<char>& out) = 0;
  // The memory that the current member takes if it is long enough.
  virtual size_t window_size() const { return 0; }
};

constexpr std::string_view kXzMagic("\xfd\x37zXZ\0", 6);

std::unique_ptr<Decoder> make_gzip_decoder();
std::unique_ptr<Decoder> make_zstd_decoder();
std::unique_ptr<Decoder> make_bzip2_decoder();
std::unique_ptr<Decoder> make_xz_decoder();
std::unique_ptr<Decoder> make_lz4_decoder();

size_t gzip_member_size(std::string_view bytes);
size_t zstd_member_size(std::string_view bytes);
size_t bzip2_member_size(std::string_view bytes);
size_t xz_member_size(std::string_view bytes);
size_t lz4_member_size(std::string_view bytes);

}  // namespace wring
