// A bzip2 stream is "BZh", a level, blocks and an end. A block is a 48-bit mark, a checksum and data; the end
// is another mark and a checksum of the checksums. Nothing is aligned to bytes, and no length is stored.
#include "io/bzip2_blocks.h"

#include <array>
#include <bit>
#include <optional>

#include "base/error.h"
#include "base/settings.h"

namespace wring {
namespace {

constexpr uint64_t kBlockMark = 0x314159265359;
constexpr uint64_t kEndMark = 0x177245385090;
constexpr size_t kMarkBits = 48;
constexpr size_t kChecksumBits = 32;
constexpr size_t kHeaderSize = 4;
constexpr size_t kLargestBzip2Block = 3 * kMiB;
constexpr size_t kEvidenceSize = kKiB;

// Up to 56 bits. May read a word past them, which a Buffer's padding allows.
uint64_t bits_at(const char* bytes, size_t bit, size_t count) {
  return __builtin_bswap64(load<uint64_t>(bytes + bit / 8)) << bit % 8 >> (64 - count);
}

// The values that the second byte of a mark can have, at any alignment.
constexpr std::array<bool, 256> kMayBeSecondByte = [] {
  std::array<bool, 256> table = {};
  for (size_t shift = 0; shift < 8; ++shift) {
    table[kBlockMark >> (32 + shift) & 0xFF] = table[kEndMark >> (32 + shift) & 0xFF] = true;
  }
  return table;
}();

// Compressed data holds the mark by chance once in 30 terabytes, but not with a valid header behind it.
bool has_block_header(std::string_view bytes, size_t bit) {
  const size_t end = std::min(bytes.size() * 8, bit + kEvidenceSize * 8);
  const auto take = [&](size_t count) {
    return (bit += count) > end ? 0 : bits_at(bytes.data(), bit - count, count);
  };
  bit += kMarkBits + kChecksumBits + 1;
  constexpr uint64_t kLargestOrigin = 900'010;
  if (take(24) > kLargestOrigin) return false;
  const size_t symbol_maps = std::popcount(take(16));
  bit += 16 * symbol_maps;
  const uint64_t tables = take(3);
  uint64_t selectors = take(15);
  if (tables < 2 || tables > 6 || selectors == 0) return false;
  for (; selectors > 0 && bit < end; --selectors) {
    for (uint64_t table = 0; take(1) == 1;) {
      if (++table == tables) return false;
    }
  }
  return true;
}

class BlockSplitter final : public ByteSource {
 public:
  explicit BlockSplitter(std::unique_ptr<Lookahead> in) : in_(std::move(in)) {}

  size_t read(char* out, size_t capacity) override {
    produce(true);
    if (taken_ == piece_.size()) return in_->read(out, capacity);
    const size_t size = piece_.view().copy(out, capacity, taken_);
    taken_ += size;
    return size;
  }

  bool ready() override {
    try {
      produce(false);
    } catch (const Error&) {
      return true;  // read() throws it again.
    }
    return taken_ < piece_.size() || (passing_ && in_->ready());
  }
  bool never_waits() const override { return in_->never_waits(); }

 private:
  void produce(bool may_wait) {
    while (taken_ == piece_.size() && !passing_) {
      if (level_ == 0 ? start_stream() : cut_block()) continue;
      if (!may_wait && !in_->can_fill()) return;
      ended_ = !in_->fill();
    }
  }

  // These two return false if they need more input.
  bool start_stream() {
    const std::string_view bytes = in_->buffered();
    if (bytes.size() < kHeaderSize + kMarkBits / 8 && !ended_) return false;
    passing_ = !bytes.starts_with("BZh") || bytes.size() < kHeaderSize || bytes[3] == 0 ||
               !bytes.substr(kHeaderSize).starts_with("1AY&SY");
    if (passing_) return true;
    level_ = bytes[3];
    stream_checksum_ = 0;
    move_to(kHeaderSize * 8);
    return true;
  }

  bool cut_block() {
    constexpr size_t kEndBits = kMarkBits + kChecksumBits;
    const std::string_view bytes = in_->buffered();
    for (; (searched_ * 8) + kEndBits <= bytes.size() * 8; ++searched_) {
      if (!kMayBeSecondByte[static_cast<unsigned char>(bytes[searched_ + 1])]) continue;
      for (size_t bit = searched_ * 8; bit < searched_ * 8 + 8; ++bit) {
        const uint64_t mark = bits_at(bytes.data(), bit, kMarkBits);
        if (mark != kBlockMark && mark != kEndMark) continue;
        const bool is_short = bit + (mark == kEndMark ? kEndBits : kEvidenceSize * 8) > bytes.size() * 8;
        if (is_short && !ended_) return false;
        const auto checksum = static_cast<uint32_t>(bits_at(bytes.data(), start_ + kMarkBits, kChecksumBits));
        const uint32_t combined = std::rotl(stream_checksum_, 1) ^ checksum;
        if (mark == kBlockMark
                ? !has_block_header(bytes, bit)
                : is_short || bits_at(bytes.data(), bit + kMarkBits, kChecksumBits) != combined) {
          continue;
        }
        emit(bit, checksum);
        stream_checksum_ = combined;
        move_to(mark == kBlockMark ? bit : (bit + kEndBits + 7) / 8 * 8);
        if (mark == kEndMark) level_ = 0;
        return true;
      }
    }
    if (!ended_ && bytes.size() < kLargestBzip2Block) return false;
    emit(bytes.size() * 8, std::nullopt);
    in_->consume(bytes.size());
    passing_ = true;
    return true;
  }

  void move_to(size_t bit) {
    in_->consume(bit / 8);
    start_ = bit % 8;
    searched_ = (kMarkBits + kChecksumBits) / 8;
  }

  // The current block up to `end`, as a stream. Without a checksum it is left unfinished.
  void emit(size_t end, std::optional<uint32_t> checksum) {
    constexpr size_t kStep = 7;
    const char* bytes = in_->buffered().data();
    const size_t whole_bytes = (end - start_) / 8;
    piece_.clear();
    taken_ = 0;
    piece_.append("BZh");
    piece_.push_back(level_);
    char* out = piece_.prepare(whole_bytes + 16);
    for (size_t at = 0; at <= whole_bytes; at += kStep) {
      store(out + at, __builtin_bswap64(bits_at(bytes, start_ + at * 8, kStep * 8) << 8));
    }
    piece_.commit(out + whole_bytes);
    if (!checksum) return;
    const size_t odd_bits = (end - start_) % 8;
    __uint128_t tail = static_cast<unsigned char>(out[whole_bytes]) >> (8 - odd_bits);
    tail = (tail << kMarkBits | kEndMark) << kChecksumBits | *checksum;
    const size_t tail_size = (odd_bits + kMarkBits + kChecksumBits + 7) / 8;
    tail <<= (8 - odd_bits) % 8;
    for (size_t left = tail_size; left-- > 0;) piece_.push_back(static_cast<char>(tail >> (left * 8)));
  }

  std::unique_ptr<Lookahead> in_;
  char level_ = 0;       // 0 between streams.
  size_t start_ = 0;     // The current block's first bit, in the first buffered byte.
  size_t searched_ = 0;  // No mark starts in the bytes before this.
  uint32_t stream_checksum_ = 0;
  bool ended_ = false;
  bool passing_ = false;
  Buffer piece_;
  size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> split_bzip2_blocks(std::unique_ptr<Lookahead> in) {
  return std::make_unique<BlockSplitter>(std::move(in));
}

}  // namespace wring
