#include "io/compressor.h"

#include <bzlib.h>
#include <lz4frame.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/budget.h"
#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"
#include "io/deflate.h"
#include "io/framed_sink.h"
#include "io/xz_compressor.h"
#include "io/zstd_compressor.h"

namespace wring {
namespace {

class Bzip2Compressor final : public Compressor {
 public:
  explicit Bzip2Compressor(std::optional<int> level) : level_(level.value_or(9)) {}

  void compress(std::string_view block, Buffer& out) override {
    // The level is the size of bzip2's blocks, and its memory: one larger than the input gains nothing.
    constexpr size_t kBytesPerLevel = 100'000;
    const int level = static_cast<int>(std::min<size_t>(level_, block.size() / kBytesPerLevel + 1));
    auto size = static_cast<unsigned>(block.size() + block.size() / 100 + 600);
    const int status = BZ2_bzBuffToBuffCompress(out.prepare(size), &size,
                                                const_cast<char*>(block.empty() ? "" : block.data()),
                                                block.size(), level, 0, 0);
    if (status != BZ_OK) throw Error("bzip2 compression failed with code {}", status);
    out.resize(out.size() + size);
  }

 private:
  int level_;
};

class Lz4Compressor final : public Compressor {
 public:
  explicit Lz4Compressor(std::optional<int> level) {
    preferences_.compressionLevel = level.value_or(1);
    preferences_.frameInfo.blockSizeID = LZ4F_max256KB;
    preferences_.frameInfo.blockMode = LZ4F_blockIndependent;
    preferences_.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
  }

  void compress(std::string_view block, Buffer& out) override {
    const size_t room = LZ4F_compressFrameBound(block.size(), &preferences_);
    const size_t size =
        LZ4F_compressFrame(out.prepare(room), room, block.data(), block.size(), &preferences_);
    if (LZ4F_isError(size)) {
      throw Error("lz4 compression failed: {}", LZ4F_getErrorName(size));
    }
    out.resize(out.size() + size);
  }

 private:
  LZ4F_preferences_t preferences_ = {};
};

template <class Type>
std::unique_ptr<Compressor> make(std::optional<int> level) {
  return std::make_unique<Type>(level);
}

struct CodecRow {
  std::string_view name;
  std::string_view suffix;
  int least_level;
  int most_level;
  size_t block_size;
  std::unique_ptr<Compressor> (*make)(std::optional<int>);
};

// In the order of Codec.
constexpr std::array<CodecRow, 7> kCodecs = {{
    {"none", "", 0, 0, 0, nullptr},
    {"gzip", ".gz", 0, 9, 192 * kKiB, make_gzip_compressor},
    {"zstd", ".zst", -7, 22, 192 * kKiB, make_zstd_compressor},
    {"bzip2", ".bz2", 1, 9, 600 * kKiB, make<Bzip2Compressor>},
    {"xz", ".xz", 0, 9, 2 * kMiB, make_xz_compressor},
    {"lz4", ".lz4", 1, 12, 128 * kKiB, make<Lz4Compressor>},
    {"zip", ".zip", 0, 9, 192 * kKiB, make_zip_compressor},
}};

const CodecRow& row_of(Codec codec) { return kCodecs[static_cast<size_t>(codec)]; }

// Decompressors reject a file of no bytes.
class NeverEmptySink final : public FramedSink {
 public:
  NeverEmptySink(ByteSink& sink, Codec codec) : FramedSink(sink), codec_(codec) {}

  void write(std::string_view bytes) override {
    written_ |= !bytes.empty();
    FramedSink::write(bytes);
  }

 private:
  void write_end() override {
    if (written_) return;
    Buffer member;
    make_compressor({codec_, std::nullopt})->compress("", member);
    write(member.view());
  }

  Codec codec_;
  bool written_ = false;
};

}  // namespace

Codec take_codec_suffix(std::string& name) {
  for (size_t index = 1; index < kCodecs.size(); ++index) {
    const std::string_view suffix = kCodecs[index].suffix;
    const size_t stem = name.size() - std::min(name.size(), suffix.size());
    if (equal_ignoring_case(std::string_view(name).substr(stem), suffix)) {
      name.resize(stem);
      return static_cast<Codec>(index);
    }
  }
  return Codec::none;
}

Codec parse_codec(std::string_view name) {
  std::vector<std::string> names;
  for (const CodecRow& row : kCodecs) {
    if (equal_ignoring_case(name, row.name) || equal_ignoring_case(fmt::format(".{}", name), row.suffix)) {
      return static_cast<Codec>(names.size());
    }
    names.emplace_back(row.name);
  }
  throw UsageError("no compression named {}{}", show(name), suggest(name, names));
}

void check_level(const Compression& compression) {
  if (!compression.level) return;
  if (compression.codec == Codec::none) {
    throw UsageError("level= needs compression; add compress=, or end the name in .gz or .zst");
  }
  const CodecRow& row = row_of(compression.codec);
  if (*compression.level < row.least_level || *compression.level > row.most_level) {
    throw UsageError("level= for {} goes from {} to {}, not {}", row.name, row.least_level, row.most_level,
                     *compression.level);
  }
}

size_t worthwhile_block_size(Codec codec) {
  // Several blocks for each worker wait in queues.
  return std::min<size_t>(row_of(codec).block_size, std::max(settings().memory / 64 / worker_count(), kMiB));
}

std::unique_ptr<Compressor> make_compressor(const Compression& compression) {
  return compression.codec == Codec::none ? nullptr : row_of(compression.codec).make(compression.level);
}

std::unique_ptr<ByteSink> frame_output(ByteSink& sink, Codec codec, const std::string& member_name) {
  if (codec == Codec::none) return std::make_unique<FramedSink>(sink);
  if (codec == Codec::zip) return frame_zip(sink, member_name);
  return std::make_unique<NeverEmptySink>(sink, codec);
}

}  // namespace wring
