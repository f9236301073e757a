// Every format's parallel path. A worker claims a block cut at a guessed boundary and scans it on
// speculation. It then passes a turnstile, where it learns whether the block before left bytes over (if so,
// it scans again with them in front) and on which line it starts. So cutting is exact, and the serial part is
// small.
#pragma once

#include "steps/read/block_claimer.h"

namespace wring {

struct ReadTotals {
  uint64_t bytes = 0;
  uint64_t rejected = 0;
  uint64_t skipped = 0;
  uint64_t blank = 0;
  uint64_t scrubbed = 0;
  uint64_t tables_with_titles = 0;
  uint64_t title_lines = 0;
  std::string first_with_titles;
};

class RecordSource final : public Source {
 public:
  // `rejects` takes batches of file, line, reason and record; it is null if a bad record stops the run.
  RecordSource(Tables& tables, const ReadRequest& request, bool needs_places, Consumer* rejects);

  bool produce(Worker& worker, Consumer& out) override;
  bool exhausted() const override { return claimer_.is_done(); }
  void interrupt() override { claimer_.stop(); }

  const ReadTotals& totals() const { return totals_; }

 private:
  // What a block comes to, once its turn has come.
  struct Outcome {
    Scan scan;
    bool is_scanned = false;  // Before its turn.
    Place place = kNowhere;
    std::exception_ptr fault;
  };

  Scan scan(const Claim& claim, std::string_view text, Arena& arena) const;
  void take_turn(const Claim& claim, Buffer& block, Outcome& outcome, Arena& arena);
  bool join_leftover(const Claim& claim, Buffer& block);
  void keep_leftover(Buffer& block, Outcome& outcome);
  void judge_bad_records(Outcome& outcome);
  void count(const Claim& claim, const Scan& scan);
  void emit(const Claim& claim, const Outcome& outcome, Worker& worker, Consumer& out) const;
  void emit_rejects(const Claim& claim, const Outcome& outcome, Worker& worker) const;

  const ReadRequest& request_;
  const bool needs_places_;
  Consumer* const rejects_;
  const size_t width_;
  const size_t most_records_;  // In a batch.
  BlockClaimer claimer_;
  std::atomic<size_t> claim_size_;
  std::atomic<unsigned> wrong_guesses_ = 0;  // Of late.
  PerWorker<Buffer> blocks_;

  // Behind the turnstile.
  Turnstile turnstile_;
  Place place_ = kNowhere;
  Buffer leftover_;
  size_t leftover_scanned_ = 0;
  size_t usual_record_size_ = 0;
  Reservation reservation_;
  bool failed_ = false;
  ReadTotals totals_;
};

}  // namespace wring
