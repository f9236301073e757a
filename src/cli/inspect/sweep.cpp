// Workers claim blocks that are guessed to end where a record does, and survey them side by side. They then
// take turns in stream order. A block that turns out to start inside a record is joined to what the one
// before left over, and surveyed again.
#include "cli/inspect/sweep.h"

#include <algorithm>

#include "exec/pass.h"
#include "exec/turnstile.h"
#include "format/line_ends.h"
#include "io/encoding.h"

namespace wring::inspect {
namespace {

// Reading is serial, so more would only wait.
constexpr unsigned kMostWorkers = 8;

struct Claim {
  Buffer bytes;
  uint64_t sequence = 0;
  Piece piece;
  Arena arena;
};

class Sweep {
 public:
  Sweep(Subject& subject, Listener& listener) : subject_(subject), listener_(listener), checker_(subject) {
    if (subject.encoding) encoder_.emplace(*subject.encoding);
    if (encoder_) totals_.bytes = encoder_->preamble().size();
    if (subject.has_byte_order_mark) {
      subject.text().consume(kUtf8Mark.size());
      claimed_ = settled_ = kUtf8Mark.size();
      totals_.bytes += stored(kUtf8Mark).size();
    }
  }

  Totals run() {
    if (subject_.doubt) add_whole_finding(Kind::layout);
    if (Claim first; step(first) && !ended_) {
      in_parallel(std::min(worker_count(), kMostWorkers), [this](size_t /*index*/) {
        for (Claim claim; step(claim);) {
        }
      });
    }
    if (subject_.damage) add_whole_finding(Kind::damage);
    return totals_;
  }

 private:
  bool step(Claim& claim) {
    if (!take_block(claim)) return false;
    const Survey survey = checker_.survey(claim.piece, claim.arena);
    turnstile_.enter(claim.sequence);
    if (left_over_.empty() && !mid_line_) {
      settle(claim.piece, survey, claim.arena);
      left_over_.append(claim.piece.text.substr(survey.consumed));
      retry_size_ = 0;
    } else {
      rejoin(claim.piece);
    }
    turnstile_.leave(claim.sequence);
    return true;
  }

  bool take_block(Claim& claim) {
    const std::lock_guard lock(claim_lock_);
    if (ended_ || listener_.has_left()) return false;
    Buffer& bytes = claim.bytes;
    bytes.clear();
    bytes.append(tail_.view());
    const size_t wanted = bytes.size() + std::min(settings().block_size, kMiB);
    bytes.reserve(wanted);
    do {
      const size_t size = subject_.text().read(bytes.end(), wanted - bytes.size());
      bytes.commit(bytes.end() + size);
      ended_ = size == 0;
    } while (!ended_ && bytes.size() < wanted && subject_.text().ready());

    const bool cut_short = ended_ && subject_.damage;
    const size_t cut = ended_ ? bytes.size() : guess_cut(bytes.view());
    claim.piece = {bytes.view().substr(0, cut), claimed_, false, ended_, cut_short};
    if (cut_short) claim.piece.text.remove_suffix(unfinished_tail(claim.piece.text));
    claim.sequence = next_sequence_++;
    claimed_ += cut;
    tail_.clear();
    tail_.append(bytes.view().substr(cut));
    return true;
  }

  size_t guess_cut(std::string_view window) const {
    const size_t cut =
        subject_.table ? subject_.table->scanner->guess_cut(window, 0) : after_last_line_end(window);
    return cut > 0 ? cut : without_open_line_end(window).size();
  }

  void rejoin(Piece piece) {
    left_over_.append(piece.text);
    // Waiting for the text to double keeps a long record from being scanned over and over.
    if (left_over_.size() < retry_size_ && !piece.at_end) return;
    piece.text = left_over_.view();
    piece.offset = settled_;
    piece.starts_mid_line = mid_line_;
    const Survey survey = checker_.survey(piece, rejoin_arena_);
    settle(piece, survey, rejoin_arena_);
    left_over_.erase_front(survey.consumed);
    retry_size_ = std::min(2 * left_over_.size(), kLongestRecord + 1);
  }

  void settle(const Piece& piece, const Survey& survey, Arena& arena) {
    measured_ = 0;
    if (!survey.tally.is_clean() && listener_.wants_places(survey.tally)) {
      checker_.locate(piece, arena, [&](const Finding& finding) { tell(finding, piece.text); });
      listener_.flush();
    }
    measure_until(piece.text, survey.consumed);
    totals_.tally.add(survey.tally);
    if (survey.consumed > 0) totals_.ends_in_line_end = ends_line(piece.text[survey.consumed - 1]);
    settled_ += survey.consumed;
    mid_line_ = survey.ends_mid_line;
  }

  void tell(const Finding& finding, std::string_view text) {
    measure_until(text, finding.at);
    const bool is_named = finding.column && subject_.table;
    listener_.hear({finding, totals_.tally.lines + finding.line + 1, totals_.bytes,
                    is_named ? std::string_view(subject_.table->layout.names[*finding.column]) : "",
                    stored(text.substr(finding.at, finding.size)), text});
  }

  void add_whole_finding(Kind kind) {
    ++totals_.tally[kind];
    listener_.hear({{kind, 0, 0}, totals_.tally.lines + 1, totals_.bytes, "", "", ""});
    listener_.flush();
  }

  void measure_until(std::string_view text, size_t end) {
    totals_.bytes += stored(text.substr(measured_, end - measured_)).size();
    measured_ = end;
  }

  // Valid until the next call.
  std::string_view stored(std::string_view text) {
    if (!encoder_) return text;
    encoded_.clear();
    while (!text.empty()) {
      text.remove_prefix(encoder_->encode(text, encoded_));
      // A few encodings read characters that they cannot write.
      if (!text.empty()) text.remove_prefix(first_rune(text).size);
    }
    return encoded_.view();
  }

  Subject& subject_;
  Listener& listener_;
  const Checker checker_;

  ClaimLock claim_lock_;
  Buffer tail_;
  uint64_t claimed_ = 0;
  uint64_t next_sequence_ = 0;
  bool ended_ = false;

  Turnstile turnstile_;
  Totals totals_;
  uint64_t settled_ = 0;
  Buffer left_over_;
  size_t retry_size_ = 0;
  bool mid_line_ = false;
  Arena rejoin_arena_;
  std::optional<TextEncoder> encoder_;
  Buffer encoded_;
  size_t measured_ = 0;  // How much of the current piece `totals_.bytes` covers.
};

}  // namespace

Totals sweep(Subject& subject, Listener& listener) { return Sweep(subject, listener).run(); }

}  // namespace wring::inspect
