#include "io/deflate.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <ctime>
#include <new>
#include <span>

#include "base/error.h"
#include "base/settings.h"
#include "io/framed_sink.h"

namespace wring {
namespace {

using namespace std::string_view_literals;

// Both libraries count in 32 bits.
constexpr size_t kLargestBlock = 64 * kMiB;

template <class... Fields>
void put(Buffer& out, Fields... fields) {
  (out.commit(store(out.prepare(sizeof fields), fields)), ...);
}

uint8_t* unsigned_bytes(const char* bytes) { return reinterpret_cast<uint8_t*>(const_cast<char*>(bytes)); }

uint32_t checksum(std::string_view block) {
  return crc32_gzip_refl(0, unsigned_bytes(block.data()), block.size());
}

// Raw deflate, with no history from one block to the next.
class Deflater {
 public:
  Deflater() = default;
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;
  virtual ~Deflater() = default;

  void append(std::string_view block, Buffer& out) {
    const size_t room = block.size() + block.size() / 8 + kKiB;
    const size_t size = deflate_into(block, {out.prepare(room), room});
    if (size == 0) throw Error("deflate compression failed");
    out.resize(out.size() + size);
  }

 protected:
  template <class Stream>
  static void aim(Stream& stream, std::string_view block, std::span<char> room) {
    stream.next_in = unsigned_bytes(block.data());
    stream.avail_in = block.size();
    stream.next_out = unsigned_bytes(room.data());
    stream.avail_out = room.size();
  }

 private:
  // Returns the size, or 0 on failure.
  virtual size_t deflate_into(std::string_view block, std::span<char> room) = 0;
};

// Whether each block ends its stream, or leaves it open at a byte boundary for another block to follow.
enum class Ending { closed, open };

// The fastest, at the price of larger files.
class IsalDeflater final : public Deflater {
 public:
  static bool has_level(int level) { return kUsesIsal && (level == 1 || level == 2); }
  IsalDeflater(int level, Ending ending) : level_(level), ending_(ending), scratch_(ISAL_DEF_LVL2_DEFAULT) {}

 private:
  size_t deflate_into(std::string_view block, std::span<char> room) override {
    isal_deflate_stateless_init(&stream_);
    aim(stream_, block, room);
    stream_.level = level_;
    stream_.level_buf = unsigned_bytes(scratch_.data());
    stream_.level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    stream_.end_of_stream = ending_ == Ending::closed;
    stream_.flush = ending_ == Ending::closed ? NO_FLUSH : FULL_FLUSH;
    return isal_deflate_stateless(&stream_) == COMP_OK ? room.size() - stream_.avail_out : 0;
  }

  int level_;
  Ending ending_;
  Buffer scratch_;
  isal_zstream stream_;
};

// libdeflate: several times zlib's speed at the same size, but it can only close a stream.
class ClosedDeflater final : public Deflater {
 public:
  explicit ClosedDeflater(int level) : state_(libdeflate_alloc_compressor(level)) {
    if (state_ == nullptr) throw std::bad_alloc();
  }
  ~ClosedDeflater() override { libdeflate_free_compressor(state_); }

 private:
  size_t deflate_into(std::string_view block, std::span<char> room) override {
    return libdeflate_deflate_compress(state_, block.data(), block.size(), room.data(), room.size());
  }

  libdeflate_compressor* state_;
};

class OpenDeflater final : public Deflater {
 public:
  explicit OpenDeflater(int level) {
    if (deflateInit2(&stream_, level, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
  }
  ~OpenDeflater() override { deflateEnd(&stream_); }

 private:
  size_t deflate_into(std::string_view block, std::span<char> room) override {
    deflateReset(&stream_);
    aim(stream_, block, room);
    return deflate(&stream_, Z_SYNC_FLUSH) == Z_OK && stream_.avail_out > 0 ? room.size() - stream_.avail_out
                                                                            : 0;
  }

  z_stream stream_ = {};
};

std::unique_ptr<Deflater> make_deflater(int level, Ending ending) {
  if (IsalDeflater::has_level(level)) return std::make_unique<IsalDeflater>(level, ending);
  if (ending == Ending::closed) return std::make_unique<ClosedDeflater>(level);
  return std::make_unique<OpenDeflater>(level);
}

class DeflateCompressor : public Compressor {
 public:
  DeflateCompressor(int level, Ending ending) : deflater_(make_deflater(level, ending)) {}

  void compress(std::string_view block, Buffer& out) final {
    do {
      compress_part(block.substr(0, kLargestBlock), *deflater_, out);
      block.remove_prefix(std::min(block.size(), kLargestBlock));
    } while (!block.empty());
  }

 private:
  virtual void compress_part(std::string_view block, Deflater& deflater, Buffer& out) = 0;

  std::unique_ptr<Deflater> deflater_;
};

class GzipCompressor final : public DeflateCompressor {
  using DeflateCompressor::DeflateCompressor;

  void compress_part(std::string_view block, Deflater& deflater, Buffer& out) override {
    const size_t start = out.size();
    out.append("\x1f\x8b\x08\x04\0\0\0\0\0\x03"sv);  // Deflate, with an extra field and no time, from Unix.
    put(out, uint16_t{8});
    out.append(kGzipSizeField);
    put(out, uint16_t{4});
    const size_t size_offset = out.size();
    put(out, uint32_t{0});
    deflater.append(block, out);
    put(out, checksum(block), static_cast<uint32_t>(block.size()));
    store(out.data() + size_offset, static_cast<uint32_t>(out.size() - start));
  }
};

// What precedes each run of deflate blocks on its way from a compressor to the zip sink.
struct ZipPart {
  uint32_t checksum;
  uint32_t size;
  uint32_t compressed_size;
};

class ZipCompressor final : public DeflateCompressor {
  using DeflateCompressor::DeflateCompressor;

  void compress_part(std::string_view block, Deflater& deflater, Buffer& out) override {
    if (block.empty()) return;
    const size_t start = out.size();
    put(out, ZipPart{});
    deflater.append(block, out);
    store(out.data() + start, ZipPart{checksum(block), static_cast<uint32_t>(block.size()),
                                      static_cast<uint32_t>(out.size() - start - sizeof(ZipPart))});
  }
};

// One member, streamed: its sizes follow it, and are zip64's, since it may turn out to pass 4G.
class ZipSink final : public FramedSink {
 public:
  ZipSink(ByteSink& sink, std::string member_name) : FramedSink(sink), name_(std::move(member_name)) {
    const std::time_t now = std::time(nullptr);
    std::tm local = {};
    localtime_r(&now, &local);
    dos_time_ = std::max(local.tm_year - 80, 0) << 25 | (local.tm_mon + 1) << 21 | local.tm_mday << 16 |
                local.tm_hour << 11 | local.tm_min << 5 | local.tm_sec / 2;
  }

  void write(std::string_view bytes) override {
    write_start_once();
    while (!bytes.empty()) {
      const auto part = load<ZipPart>(bytes.data());
      FramedSink::write(bytes.substr(sizeof part, part.compressed_size));
      checksum_ = crc32_combine(checksum_, part.checksum, part.size);
      size_ += part.size;
      compressed_size_ += part.compressed_size;
      bytes.remove_prefix(sizeof part + part.compressed_size);
    }
  }

 private:
  static constexpr uint16_t kZip64Version = 45;
  static constexpr uint16_t kMadeOnUnix = 0x300 | kZip64Version;
  static constexpr uint32_t kSeeZip64 = 0xFFFFFFFF;

  // The fields that the local header and the directory share.
  void put_description(Buffer& out) const {
    constexpr uint16_t kSizesFollowAndNameIsUtf8 = 0x808;
    constexpr uint16_t kExtraSize = 20;
    put(out, kZip64Version, kSizesFollowAndNameIsUtf8, uint16_t{Z_DEFLATED}, dos_time_, checksum_, kSeeZip64,
        kSeeZip64, static_cast<uint16_t>(name_.size()), kExtraSize);
  }

  void put_name_and_sizes(Buffer& out) const {
    out.append(name_);
    put(out, uint16_t{1}, uint16_t{16}, size_, compressed_size_);
  }

  void write_start_once() {
    if (header_size_ > 0) return;
    Buffer header;
    header.append("PK\3\4");
    put_description(header);
    put_name_and_sizes(header);
    header_size_ = header.size();
    FramedSink::write(header.view());
  }

  void write_end() override {
    write_start_once();
    const uint64_t start = header_size_ + compressed_size_;
    Buffer out;
    out.append("\3\0"sv);  // An empty last deflate block.
    compressed_size_ += out.size();
    out.append("PK\7\x08");
    put(out, checksum_, compressed_size_, size_);

    const uint64_t directory = start + out.size();
    constexpr uint32_t kRegularFile = 0100644U << 16;
    out.append("PK\1\2");
    put(out, kMadeOnUnix);
    put_description(out);
    put(out, uint16_t{0}, uint16_t{0}, uint16_t{0}, kRegularFile, uint32_t{0});
    put_name_and_sizes(out);

    const uint64_t directory_end = start + out.size();
    const uint64_t directory_size = directory_end - directory;
    out.append("PK\6\6");
    put(out, uint64_t{44}, kMadeOnUnix, kZip64Version, uint64_t{0}, uint64_t{1}, uint64_t{1}, directory_size,
        directory);
    out.append("PK\6\7");
    put(out, uint32_t{0}, directory_end, uint32_t{1});
    out.append("PK\5\6");
    put(out, uint32_t{0}, uint16_t{1}, uint16_t{1}, static_cast<uint32_t>(directory_size),
        static_cast<uint32_t>(std::min<uint64_t>(directory, kSeeZip64)), uint16_t{0});
    FramedSink::write(out.view());
  }

  std::string name_;
  uint32_t dos_time_;
  uint32_t checksum_ = 0;
  uint64_t header_size_ = 0;
  uint64_t size_ = 0;
  uint64_t compressed_size_ = 0;
};

}  // namespace

std::unique_ptr<Compressor> make_gzip_compressor(std::optional<int> level) {
  // The fastest level whose files are within a twentieth of gzip's own.
  return std::make_unique<GzipCompressor>(level.value_or(3), Ending::closed);
}

std::unique_ptr<Compressor> make_zip_compressor(std::optional<int> level) {
  return std::make_unique<ZipCompressor>(level.value_or(2), Ending::open);
}

std::unique_ptr<ByteSink> frame_zip(ByteSink& sink, const std::string& member_name) {
  return std::make_unique<ZipSink>(sink, member_name);
}

}  // namespace wring
