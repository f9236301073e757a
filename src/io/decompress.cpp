#include "io/decompress.h"

#include <algorithm>
#include <atomic>

#include "base/budget.h"
#include "base/message.h"
#include "base/settings.h"
#include "io/parallel_members.h"
#include "io/read_ahead.h"
#include "io/waiting.h"

namespace wring {
namespace {

// The budget's fixed overhead has room for one ordinary window, so default xz and lz4 work at any --memory.
class WindowCharge {
 public:
  WindowCharge() = default;
  ~WindowCharge() {
    if (has_free_window_) free_window_taken_ = false;
  }

  [[nodiscard]] bool raise_to(size_t size) {
    constexpr size_t kAlwaysFree = kMiB;
    constexpr size_t kOrdinaryWindow = 9 * kMiB;
    if (size > kAlwaysFree && !has_free_window_) has_free_window_ = !free_window_taken_.exchange(true);
    const size_t covered = reservation_.size() + (has_free_window_ ? kOrdinaryWindow : kAlwaysFree);
    return size <= covered || reservation_.try_grow(size - covered);
  }

 private:
  static inline std::atomic<bool> free_window_taken_ = false;
  bool has_free_window_ = false;
  Reservation reservation_;
};

class Decompressed final : public ByteSource {
 public:
  Decompressed(std::unique_ptr<Lookahead> in, const Container& codec, std::string name)
      : in_(std::move(in)), codec_(codec), name_(std::move(name)), parallel_(*in_, codec) {}

  size_t read(char* out, size_t capacity) override {
    // The window is charged between steps, so a step must not be able to touch much of it.
    capacity = std::min(capacity, 4 * kMiB);
    std::span<char> room(out, capacity);
    try {
      while (!failure_ && !room.empty() && advance(room, room.size() == capacity)) throw_if_unwanted();
    } catch (const Damage& damage) {
      failure_ = std::make_exception_ptr(
          Error("{}: the {} data is damaged: {}", printable(name_), codec_.name, damage.what()));
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
    if (failure_ && room.size() == capacity) std::rethrow_exception(failure_);
    return capacity - room.size();
  }

  bool never_waits() const override { return in_->never_waits(); }

  size_t window_size() const { return in_member_ ? decoder_->window_size() : 0; }
  bool has_filled_large_window() const { return std::min<uint64_t>(window_size(), member_output_) > kMiB; }

 private:
  // False at the end, or if going on would wait when it may not.
  bool advance(std::span<char>& room, bool may_wait) {
    if (!in_member_) return parallel_.read(room) || start_member(may_wait);
    std::string_view input = in_->buffered();
    const size_t room_before = room.size();
    in_member_ = !decoder_->decode(input, room);
    const size_t used = in_->buffered().size() - input.size();
    in_->consume(used);
    member_output_ += room_before - room.size();
    charge_window();
    if (!in_member_ || used > 0 || room.size() < room_before) return true;
    if (!may_wait && !in_->can_fill()) return false;
    if (!in_->fill()) {
      throw Error("{}: the {} data is truncated; it was not copied or written to its end", printable(name_),
                  codec_.name);
    }
    return true;
  }

  bool start_member(bool may_wait) {
    if (!may_wait && !in_->never_waits() && codec_.starts(in_->buffered()) != Match::yes) return false;
    if (in_->buffered().empty()) return in_->fill();
    if (in_->buffered()[0] == 0) {
      in_->consume(std::min(in_->buffered().find_first_not_of('\0'), in_->buffered().size()));
      return true;
    }
    if (!starts_with(*in_, codec_) && codec_.starts(in_->buffered()) == Match::no) {
      throw Error(
          "{}: other bytes follow the end of the {} data, starting with {}; was something appended to it?",
          printable(name_), codec_.name, show(in_->peek(16)));
    }
    if (!decoder_) decoder_ = codec_.make_decoder();
    in_member_ = true;
    member_output_ = 0;
    return true;
  }

  // A window becomes resident only as it fills, so a short member that declares a huge one costs little.
  void charge_window() {
    if (window_.raise_to(std::min<uint64_t>(decoder_->window_size(), member_output_))) return;
    const size_t needed_budget = decoder_->window_size() * (settings().memory / Reservation::limit() + 1);
    throw Error("{}: decompressing this {} data takes {}, more than the budget leaves; raise --memory to {}",
                printable(name_), codec_.name, format_size(decoder_->window_size()),
                format_size(std::max<uint64_t>(needed_budget, 2 * settings().memory)));
  }

  std::unique_ptr<Lookahead> in_;
  const Container& codec_;
  std::string name_;
  ParallelMembers parallel_;
  std::unique_ptr<Decoder> decoder_;
  WindowCharge window_;
  bool in_member_ = false;
  uint64_t member_output_ = 0;
  std::exception_ptr failure_;
};

// Workers take turns to read, and a window that follows them from core to core is never in cache. So a
// decoder with a large one moves to a thread of its own.
class Settling final : public ByteSource {
 public:
  explicit Settling(std::unique_ptr<Decompressed> source)
      : unsettled_(source.get()), source_(std::move(source)) {}

  size_t read(char* out, size_t capacity) override {
    if (unsettled_ != nullptr && unsettled_->has_filled_large_window() && !is_reading_ahead()) {
      // lz4 gives half its window in one burst, which the decoder should not have to wait out.
      const size_t buffer_size = std::clamp(unsettled_->window_size() / 2, kMiB, 4 * kMiB);
      unsettled_ = nullptr;
      source_ = read_ahead(std::move(source_), buffer_size);
    }
    return source_->read(out, capacity);
  }
  bool ready() override { return source_->ready(); }
  bool never_waits() const override { return source_->never_waits(); }

 private:
  const Decompressed* unsettled_;
  std::unique_ptr<ByteSource> source_;
};

}  // namespace

std::unique_ptr<ByteSource> decompress(std::unique_ptr<Lookahead> in, const Container& codec,
                                       std::string name) {
  if (codec.split_members != nullptr && worker_count() > 1) {
    in = std::make_unique<Lookahead>(codec.split_members(std::move(in)));
  }
  auto source = std::make_unique<Decompressed>(std::move(in), codec, std::move(name));
  if (worker_count() == 1) return source;
  return std::make_unique<Settling>(std::move(source));
}

}  // namespace wring
