#include "io/zstd_compressor.h"

#define ZSTD_STATIC_LINKING_ONLY  // For the literals' mode.
#include <zstd.h>

#include <new>

#include "base/error.h"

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
    const size_t size = ZSTD_compress2(context_.get(), out.prepare(room), room, block.data(), block.size());
    if (ZSTD_isError(size)) throw Error("zstd compression failed: {}", ZSTD_getErrorName(size));
    out.resize(out.size() + size);
  }

 private:
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_;
};

// Level 1, adapted to tables: it searches less often, in a larger table. Ids and numbers gain little from
// that table, so a small one, which is faster, serves for as long as a trial now and then shows it to stay
// well within a twentieth of the size of zstd's usual level.
class TableCompressor final : public Compressor {
 public:
  TableCompressor() {
    fast_.set(ZSTD_c_minMatch, 7);
    fast_.set(ZSTD_c_targetLength, 2);
    fast_.set(ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    use_small_table(false);
  }

  void compress(std::string_view block, Buffer& out) override {
    constexpr size_t kFirstTrial = 8;
    constexpr size_t kBlocksPerTrial = 256;
    constexpr size_t kTolerablePerMille = 1044;
    if (blocks_++ % kBlocksPerTrial != kFirstTrial) return fast_.compress(block, out);
    const size_t start = out.size();
    ZstdCompressor(ZSTD_CLEVEL_DEFAULT).compress(block, out);
    Buffer trial;
    use_small_table(true);
    fast_.compress(block, trial);
    use_small_table(trial.size() * 1000 <= (out.size() - start) * kTolerablePerMille);
  }

 private:
  void use_small_table(bool is_small) { fast_.set(ZSTD_c_hashLog, is_small ? 13 : 15); }

  ZstdCompressor fast_{1};
  size_t blocks_ = 0;
};

}  // namespace

std::unique_ptr<Compressor> make_zstd_compressor(std::optional<int> level) {
  if (level) return std::make_unique<ZstdCompressor>(*level);
  return std::make_unique<TableCompressor>();
}

}  // namespace wring
