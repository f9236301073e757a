#include "io/zstd_compressor.h"

#include <cmath>
#include <new>

#include "base/error.h"
#include "base/settings.h"
#include "io/field_matcher.h"

namespace wring {
namespace {

class ZstdCompressor final : public Compressor {
 public:
  explicit ZstdCompressor(int level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
    if (!context_) throw std::bad_alloc();
    set(ZSTD_c_compressionLevel, level);
    set(ZSTD_c_checksumFlag, 1);
  }

  void set(ZSTD_cParameter parameter, int value) { ZSTD_CCtx_setParameter(context_.get(), parameter, value); }

  void compress(std::string_view block, Buffer& out) override {
    const size_t room = ZSTD_compressBound(block.size());
    commit(ZSTD_compress2(context_.get(), out.prepare(room), room, block.data(), block.size()), out);
  }

  void encode(std::span<const ZSTD_Sequence> matches, std::string_view block, Buffer& out) {
    const size_t room = ZSTD_compressBound(block.size());
    ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only);
    commit(ZSTD_compressSequences(context_.get(), out.prepare(room), room, matches.data(), matches.size(),
                                  block.data(), block.size()),
           out);
  }

 private:
  static void commit(size_t size, Buffer& out) {
    if (ZSTD_isError(size)) throw Error("zstd compression failed: {}", ZSTD_getErrorName(size));
    out.resize(out.size() + size);
  }

  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_;
};

// Matches field by field for as long as a trial now and then shows that to stay well within a twentieth of
// the size of zstd's usual level. Otherwise it is level 1, searching less often in a larger table.
class TableCompressor final : public Compressor {
 public:
  TableCompressor() {
    general_.set(ZSTD_c_minMatch, 7);
    general_.set(ZSTD_c_targetLength, 2);
    general_.set(ZSTD_c_hashLog, 15);
    general_.set(ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    encoder_.set(ZSTD_c_blockDelimiters, ZSTD_sf_explicitBlockDelimiters);
    encoder_.set(ZSTD_c_searchForExternalRepcodes, ZSTD_ps_disable);
    encoder_.set(ZSTD_c_windowLog, FieldMatcher::kWindowLog);
    encoder_.set(ZSTD_c_hashLog, ZSTD_HASHLOG_MIN);  // Its table is unused, but cleared for each frame.
  }

  void compress(std::string_view block, Buffer& out) override {
    const bool suits =
        settings().simd && block.size() >= 16 * kKiB && block.size() >> FieldMatcher::kWindowLog == 0;
    if (suits && until_trial_-- == 0) return compress_with_trial(block, out);
    if (suits && usual_) {
      const size_t start = out.size();
      if (compress_by_field(block, out).is_near(*usual_)) return;
      // The data has changed, so columns that are passed over may repeat now. Trials are dear, so they get
      // rarer.
      out.resize(start);
      usual_.reset();
      until_trial_ = pause_ = std::min(2 * pause_, kBlocksPerTrial);
    }
    general_.compress(block, out);
  }

 private:
  static constexpr size_t kFirstTrial = 4;
  static constexpr size_t kBlocksPerTrial = 256;

  // As shares of the block.
  struct Outcome {
    double size;
    double matched;

    bool is_near(const Outcome& other) const {
      return std::abs(size / other.size - 1) < 0.04 && std::abs(matched - other.matched) < 0.02;
    }
  };

  Outcome compress_by_field(std::string_view block, Buffer& out) {
    const size_t start = out.size();
    const std::span<const ZSTD_Sequence> matches = matcher_.match(block);
    encoder_.encode(matches, block, out);
    size_t matched = 0;
    for (const ZSTD_Sequence& match : matches) matched += match.matchLength;
    return {share_of(block, out.size() - start), share_of(block, matched)};
  }

  void compress_with_trial(std::string_view block, Buffer& out) {
    constexpr double kTolerable = 1.044;
    const size_t start = out.size();
    ZstdCompressor(ZSTD_CLEVEL_DEFAULT).compress(block, out);
    Buffer trial;
    matcher_.learn(block);
    usual_ = compress_by_field(block, trial);
    if (usual_->size > share_of(block, out.size() - start) * kTolerable) usual_.reset();
    until_trial_ = kBlocksPerTrial;
  }

  static double share_of(std::string_view block, size_t bytes) {
    return static_cast<double>(bytes) / static_cast<double>(block.size());
  }

  ZstdCompressor general_{1};
  ZstdCompressor encoder_{1};
  FieldMatcher matcher_;
  std::optional<Outcome> usual_;  // Set while matching by field.
  size_t until_trial_ = kFirstTrial;
  size_t pause_ = kFirstTrial;
};

}  // namespace

std::unique_ptr<Compressor> make_zstd_compressor(std::optional<int> level) {
  if (level) return std::make_unique<ZstdCompressor>(*level);
  return std::make_unique<TableCompressor>();
}

}  // namespace wring
