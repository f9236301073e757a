#include "io/xz_compressor.h"

#include <lzma.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "base/error.h"
#include "base/settings.h"

namespace wring {
namespace {

// An encoder takes many times its block, and fresh memory is slow. So they are reused, and no more are made
// than fit in an eighth of the budget.
class XzEncoderPool {
 public:
  XzEncoderPool() : encoders_(std::clamp<size_t>(settings().memory / 8 / kEncoderMemory, 1, kMostEncoders)) {
    for (lzma_stream& encoder : encoders_) idle_.push_back(&encoder);
  }
  ~XzEncoderPool() {
    for (lzma_stream& encoder : encoders_) lzma_end(&encoder);
  }

  std::shared_ptr<lzma_stream> borrow() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [this] { return !idle_.empty(); });
    lzma_stream* const encoder = idle_.back();
    idle_.pop_back();
    lock.unlock();
    return {encoder, [this](lzma_stream* used) { give_back(used); }};
  }

 private:
  static constexpr size_t kEncoderMemory = 16 * kMiB;
  static constexpr size_t kMostEncoders = 1024;

  void give_back(lzma_stream* encoder) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(encoder);
    returned_.notify_one();
  }

  std::vector<lzma_stream> encoders_;
  std::vector<lzma_stream*> idle_;
  std::mutex mutex_;
  std::condition_variable returned_;
};

class XzCompressor final : public Compressor {
 public:
  explicit XzCompressor(std::optional<int> level) : level_(level.value_or(1)) {}

  void compress(std::string_view block, Buffer& out) override {
    lzma_options_lzma options;
    lzma_lzma_preset(&options, level_);
    options.dict_size = std::clamp<size_t>(block.size(), LZMA_DICT_SIZE_MIN, options.dict_size);
    const lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, nullptr}};
    static XzEncoderPool pool;
    const std::shared_ptr<lzma_stream> encoder = pool.borrow();
    lzma_stream& stream = *encoder;
    lzma_ret status = lzma_stream_encoder(&stream, filters, LZMA_CHECK_CRC32);
    stream.next_in = reinterpret_cast<const uint8_t*>(block.data());
    stream.avail_in = block.size();
    while (status == LZMA_OK) {
      stream.avail_out = lzma_stream_buffer_bound(block.size());
      stream.next_out = reinterpret_cast<uint8_t*>(out.prepare(stream.avail_out));
      status = lzma_code(&stream, LZMA_FINISH);
      out.commit(reinterpret_cast<char*>(stream.next_out));
    }
    if (status != LZMA_STREAM_END)
      throw Error("xz compression failed with code {}", static_cast<int>(status));
  }

 private:
  int level_;
};

}  // namespace

std::unique_ptr<Compressor> make_xz_compressor(std::optional<int> level) {
  return std::make_unique<XzCompressor>(level);
}

}  // namespace wring
