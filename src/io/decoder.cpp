#include "io/decoder.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <lzma.h>
#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <cstring>
#include <new>
#include <utility>

#include "base/bytes.h"
#include "base/settings.h"
#include "io/bzip2_memory.h"
#include "io/deflate.h"

namespace wring {
namespace {

// Runs `call` on a library's stream of the next_in and avail_in kind.
template <class Stream, class Call>
auto run_on(Stream& stream, std::string_view& in, std::span<char>& out, Call call) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(in.data()));
  stream.avail_in = in.size();
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = out.size();
  const auto status = call(&stream);
  in.remove_prefix(in.size() - stream.avail_in);
  out = out.last(stream.avail_out);
  return status;
}

class IsalDecoder final : public Decoder {
 public:
  IsalDecoder() {
    isal_inflate_init(&state_);
    start_member();
  }

  bool decode(std::string_view& in, std::span<char>& out) override {
    // isal_inflate() can read the header itself, but misreads one that is split between calls.
    if (!has_header_) {
      const int status = run_on(
          state_, in, out, [this](inflate_state* state) { return isal_read_gzip_header(state, &header_); });
      if (status == ISAL_END_INPUT) return false;
      if (status != ISAL_DECOMP_OK) throw Damage("invalid header");
      has_header_ = true;
    }
    const int status = run_on(state_, in, out, isal_inflate);
    if (status == ISAL_INCORRECT_CHECKSUM) throw Damage("wrong checksum");
    if (status < 0) throw Damage("invalid compressed data");
    if (state_.block_state != ISAL_BLOCK_FINISH) return false;
    isal_inflate_reset(&state_);
    start_member();
    return true;
  }

 private:
  void start_member() {
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    has_header_ = false;
  }

  inflate_state state_;
  isal_gzip_header header_;
  bool has_header_;
};

class ZlibDecoder final : public Decoder {
 public:
  ZlibDecoder() {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  ~ZlibDecoder() override { inflateEnd(&stream_); }

  bool decode(std::string_view& in, std::span<char>& out) override {
    const int status = run_on(stream_, in, out, [](z_stream* stream) { return inflate(stream, Z_NO_FLUSH); });
    if (status == Z_OK || status == Z_BUF_ERROR) return false;
    if (status != Z_STREAM_END) {
      const bool is_checksum = stream_.msg != nullptr && std::strstr(stream_.msg, "check") != nullptr;
      throw Damage("{}", is_checksum ? "wrong checksum" : "invalid compressed data");
    }
    inflateReset(&stream_);
    return true;
  }

 private:
  z_stream stream_ = {};
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!context_) throw std::bad_alloc();
    // The budget limits the window instead, as far as it is really used.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  bool decode(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer from = {in.data(), in.size(), 0};
    ZSTD_outBuffer to = {out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    switch (ZSTD_getErrorCode(status)) {
      case ZSTD_error_no_error: return status == 0;
      case ZSTD_error_memory_allocation: throw std::bad_alloc();
      case ZSTD_error_checksum_wrong: throw Damage("wrong checksum");
      case ZSTD_error_dictionary_wrong: throw Damage("it needs a dictionary");
      default: throw Damage("invalid compressed data");
    }
  }

  size_t window_size() const override { return ZSTD_sizeof_DCtx(context_.get()); }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_;
};

class Bzip2Decoder final : public Decoder {
 public:
  ~Bzip2Decoder() override { end_member(); }

  bool decode(std::string_view& in, std::span<char>& out) override {
    if (stream_.state == nullptr) {
      stream_ = memory_.new_stream();
      if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
      level_ = in.size() > 3 ? in[3] & 0xF : 9;
    }
    const int status = run_on(stream_, in, out, BZ2_bzDecompress);
    if (status == BZ_OK) return false;
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status != BZ_STREAM_END) throw Damage("invalid compressed data or wrong checksum");
    end_member();
    return true;
  }

  size_t window_size() const override { return level_ * 400'000; }

 private:
  void end_member() {
    if (stream_.state != nullptr) BZ2_bzDecompressEnd(&stream_);
  }

  Bzip2Memory memory_;
  bz_stream stream_ = {};
  size_t level_ = 0;
};

class XzDecoder final : public Decoder {
 public:
  XzDecoder() { start_member(); }
  ~XzDecoder() override { lzma_end(&stream_); }

  bool decode(std::string_view& in, std::span<char>& out) override {
    const lzma_ret status =
        run_on(stream_, in, out, [](lzma_stream* stream) { return lzma_code(stream, LZMA_RUN); });
    window_size_ = lzma_memusage(&stream_);
    if (status == LZMA_OK || status == LZMA_BUF_ERROR) return false;
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status != LZMA_STREAM_END) throw Damage("invalid compressed data or wrong checksum");
    start_member();
    return true;
  }

  size_t window_size() const override { return window_size_; }

 private:
  void start_member() {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }

  lzma_stream stream_ = {};
  size_t window_size_ = 0;
};

constexpr char kLz4FirstByte = 4;  // Or else the frame is a skippable one.
constexpr size_t kLz4Flags = 4;
enum Lz4Flag { kDictionary = 1, kContentChecksum = 4, kContentSize = 8, kBlockChecksums = 16 };

class Lz4Decoder final : public Decoder {
 public:
  Lz4Decoder() {
    if (LZ4F_createDecompressionContext(&context_, LZ4F_VERSION) != 0) {
      throw std::bad_alloc();
    }
  }
  ~Lz4Decoder() override { LZ4F_freeDecompressionContext(context_); }

  bool decode(std::string_view& in, std::span<char>& out) override {
    if (!std::exchange(in_frame_, true)) start_frame(in);
    size_t used = in.size();
    size_t filled = out.size();
    const LZ4F_decompressOptions_t options = {
        .stableDst = 0, .skipChecksums = checks_content_, .reserved1 = 0, .reserved0 = 0};
    const size_t status = LZ4F_decompress(context_, out.data(), &filled, in.data(), &used, &options);
    if (LZ4F_isError(status)) throw Damage("invalid compressed data or wrong checksum");
    const std::string_view taken = in.substr(0, used);
    const std::span<char> given = out.first(filled);
    in.remove_prefix(used);
    out = out.subspan(filled);
    in_frame_ = status != 0;
    if (checks_content_) check_content(taken, given);
    LZ4F_frameInfo_t frame = {};
    used = 0;
    if (status != 0 && block_size_ == 0 && !LZ4F_isError(LZ4F_getFrameInfo(context_, &frame, "", &used))) {
      block_size_ = size_t{256} << (2 * frame.blockSizeID);
    }
    return status == 0;
  }

  // A block, both packed and unpacked.
  size_t window_size() const override { return 2 * block_size_; }

 private:
  // The library's own check of the content takes as long as decoding it. Here the bytes are still in cache.
  void start_frame(std::string_view in) {
    checks_content_ = in.size() > kLz4Flags && in[0] == kLz4FirstByte &&
                      (in[kLz4Flags] & (kContentChecksum | kBlockChecksums)) == kContentChecksum;
    XXH32_reset(&content_hash_, 0);
  }

  void check_content(std::string_view taken, std::span<char> given) {
    XXH32_update(&content_hash_, given.data(), given.size());
    for (const unsigned char byte : taken.substr(taken.size() - std::min(taken.size(), sizeof last_word_)))
      last_word_ = last_word_ >> 8 | uint32_t{byte} << 24;
    if (!in_frame_ && last_word_ != XXH32_digest(&content_hash_))
      throw Damage("invalid compressed data or wrong checksum");
  }

  bool in_frame_ = false;
  bool checks_content_ = false;
  XXH32_state_t content_hash_ = {};
  uint32_t last_word_ = 0;
  LZ4F_dctx* context_ = nullptr;
  size_t block_size_ = 0;
};

constexpr size_t kNeedsMore = std::string_view::npos;

}  // namespace

std::unique_ptr<Decoder> make_gzip_decoder() {
  if (kUsesIsal && settings().simd) return std::make_unique<IsalDecoder>();
  return std::make_unique<ZlibDecoder>();
}

std::unique_ptr<Decoder> make_zstd_decoder() { return std::make_unique<ZstdDecoder>(); }
std::unique_ptr<Decoder> make_bzip2_decoder() { return std::make_unique<Bzip2Decoder>(); }
std::unique_ptr<Decoder> make_xz_decoder() { return std::make_unique<XzDecoder>(); }
std::unique_ptr<Decoder> make_lz4_decoder() { return std::make_unique<Lz4Decoder>(); }

// bgzip and wring both put the size in the first extra field.
size_t gzip_member_size(std::string_view bytes) {
  constexpr size_t kFlags = 3;
  constexpr char kHasExtra = 4;
  constexpr size_t kFieldName = 12;
  constexpr size_t kFieldValue = 16;
  if (bytes.size() < kFieldValue + 4) return kNeedsMore;
  if ((bytes[kFlags] & kHasExtra) == 0) return 0;
  const std::string_view field = bytes.substr(kFieldName, 2);
  if (field == "BC") return load<uint16_t>(bytes.data() + kFieldValue) + 1;
  return field == kGzipSizeField ? load<uint32_t>(bytes.data() + kFieldValue) : 0;
}

size_t zstd_member_size(std::string_view bytes) {
  const size_t size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
  if (!ZSTD_isError(size)) return size;
  return ZSTD_getErrorCode(size) == ZSTD_error_srcSize_wrong ? kNeedsMore : 0;
}

size_t bzip2_member_size(std::string_view bytes) {
  constexpr size_t kHeaderSize = 4;
  for (size_t at = kHeaderSize; (at = bytes.find("1AY&SY", at + 1)) != std::string_view::npos;) {
    if (bytes.substr(at - kHeaderSize).starts_with("BZh")) return at - kHeaderSize;
  }
  return kNeedsMore;
}

size_t xz_member_size(std::string_view bytes) { return bytes.find(kXzMagic, 1); }

size_t lz4_member_size(std::string_view bytes) {
  constexpr size_t kWord = 4;
  if (bytes.size() < 2 * kWord) return kNeedsMore;
  if (bytes[0] != kLz4FirstByte) return 2 * kWord + load<uint32_t>(bytes.data() + kWord);
  const auto size_if = [flags = bytes[kLz4Flags]](int flag, size_t size) {
    return (flags & flag) != 0 ? size : 0;
  };

  size_t at = kWord + 3 + size_if(kContentSize, 2 * kWord) + size_if(kDictionary, kWord);
  while (at + kWord <= bytes.size()) {
    const auto block = load<uint32_t>(bytes.data() + at);
    if (block == 0) return at + kWord + size_if(kContentChecksum, kWord);
    at += kWord + (block & 0x7FFFFFFF) + size_if(kBlockChecksums, kWord);
  }
  return kNeedsMore;
}

}  // namespace wring
