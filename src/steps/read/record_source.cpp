#include "steps/read/record_source.h"

#include <algorithm>

#include "base/message.h"

namespace wring {
namespace {

class ConstantGrid final : public Grid {
 public:
  explicit ConstantGrid(Field value) : value_(value) {}
  void fields(size_t /*column*/, Rows rows, Field* out, Arena& /*arena*/) const override {
    std::fill_n(out, rows.count, value_);
  }

 private:
  Field value_;
};

// Empties the fields that missing= names.
class MissingGrid final : public Grid {
 public:
  MissingGrid(const Grid* grid, const std::vector<std::string>& texts) : grid_(grid), texts_(texts) {
    for (const std::string& text : texts) sizes_ |= uint64_t{1} << text.size() % 64;
  }

  void fields(size_t column, Rows rows, Field* out, Arena& arena) const override {
    grid_->fields(column, rows, out, arena);
    for (size_t i = 0; i < rows.count; ++i) {
      if ((sizes_ >> out[i].size % 64 & 1) == 0) continue;
      for (const std::string& text : texts_) {
        if (text[0] == out[i].data[0] && text == out[i].view()) out[i] = Field();
      }
    }
  }

 private:
  const Grid* grid_;
  const std::vector<std::string>& texts_;
  uint64_t sizes_ = 0;
};

}  // namespace

RecordSource::RecordSource(Tables& tables, const ReadRequest& request, bool needs_places, Consumer* rejects)
    : request_(request),
      needs_places_(needs_places),
      rejects_(rejects),
      width_(tables.schema().size()),
      most_records_(std::clamp<size_t>((size_t{1} << 18) / (width_ + 1), 4, batch_record_limit())),
      claimer_(tables),
      claim_size_(std::min(settings().block_size, std::max(most_records_ * 16, 4 * kKiB))) {}

Scan RecordSource::scan(const Claim& claim, std::string_view text, Arena& arena) const {
  if (!claim.table) return {};
  return claim.table->scanner->scan(
      {text, claim.at_end, claim.table->needed, needs_places_, rejects_ == nullptr}, arena);
}

bool RecordSource::produce(Worker& worker, Consumer& out) {
  if (claimer_.is_busy()) worker.do_a_chore();
  Buffer& block = blocks_[worker];
  const std::optional<Claim> claim = claimer_.claim(block, claim_size_);
  if (!claim) return false;
  const uint64_t sequence = worker.first_sequence + claim->index;
  Outcome outcome;
  // Where records are longer than blocks, most blocks start inside one.
  constexpr unsigned kHopeless = 3;
  outcome.is_scanned = wrong_guesses_ < kHopeless;
  if (outcome.is_scanned) outcome.scan = scan(*claim, block.view(), worker.arena);

  turnstile_.enter(sequence);
  take_turn(*claim, block, outcome, worker.arena);
  // Workers cannot all afford a huge record at once, so the others wait until this one is gone.
  const bool is_huge = is_oversized(block.size());
  const auto leave = [&] {
    if (leftover_.size() <= usual_block_size()) reservation_.shrink(reservation_.size());
    turnstile_.leave(sequence);
  };
  if (!is_huge) leave();
  if (outcome.fault) claimer_.stop();
  emit(*claim, outcome, worker, out);
  if (rejects_ != nullptr) emit_rejects(*claim, outcome, worker);
  if (is_huge) {
    block = Buffer();
    worker.arena = Arena();
    leave();
  }
  return true;
}

void RecordSource::take_turn(const Claim& claim, Buffer& block, Outcome& outcome, Arena& arena) {
  if (failed_) {
    outcome.scan = {};
    return;
  }
  if (claim.is_first) place_ = claim.table->first_place;
  outcome.place = place_;
  totals_.bytes += block.size();
  const bool was_wrong = !leftover_.empty();
  constexpr unsigned kMostRemembered = 8;
  wrong_guesses_ = was_wrong ? std::min(wrong_guesses_ + 1, kMostRemembered) : wrong_guesses_ / 2;
  if (was_wrong) {
    outcome.scan = {};
    if (!join_leftover(claim, block)) return;
    arena.clear();
  }
  if (was_wrong || !outcome.is_scanned) outcome.scan = scan(claim, block.view(), arena);
  judge_bad_records(outcome);
  place_ += outcome.scan.lines;
  if (!outcome.fault) keep_leftover(block, outcome);
  if (!outcome.fault) outcome.fault = claim.failure;
  failed_ = outcome.fault != nullptr;
  count(claim, outcome.scan);
}

// False if the scan can wait: a record of many blocks is scanned again only when it has doubled, and is as
// long as the one before.
bool RecordSource::join_leftover(const Claim& claim, Buffer& block) {
  claimer_.report_wrong_guess();
  leftover_.append(block.view());
  const size_t size = leftover_.size();
  const size_t charge = size - std::min(size, usual_block_size());
  const bool fits =
      size <= kMaxRecordSize && reservation_.try_grow(charge - std::min(charge, reservation_.size()));
  // Only a slow producer, whose blocks come short, needs its record noticed at once.
  const bool is_cheap = size <= 4 * kKiB || (block.size() < claim_size_ / 2 && size <= 16 * block.size());
  if (fits && !is_cheap && !claim.is_last && size < std::max(2 * leftover_scanned_, usual_record_size_)) {
    block.clear();
    return false;
  }
  block.swap(leftover_);
  leftover_.clear();
  return true;
}

void RecordSource::keep_leftover(Buffer& block, Outcome& outcome) {
  const size_t size = block.size() - outcome.scan.consumed;
  if (size == 0) return;
  if (size > kMaxRecordSize || size > usual_block_size() + reservation_.size()) {
    const std::string limit = size > kMaxRecordSize
                                  ? "the limit of 256M"
                                  : fmt::format("{}, all that --memory allows", format_size(size));
    outcome.fault = std::make_exception_ptr(
        outcome.scan.quote_is_open
            ? Error("{}a quote opens here and is still open after {}; quote=none reads quotes as data",
                    place_prefix(place_), limit)
            : Error("{}this record is longer than {}", place_prefix(place_), limit));
    return;
  }
  usual_record_size_ = outcome.scan.consumed > 0
                           ? outcome.scan.consumed / std::max<size_t>(outcome.scan.records, 1)
                           : usual_record_size_;
  leftover_scanned_ = size;
  if (outcome.scan.consumed == 0) {
    leftover_.swap(block);
    block.clear();
  } else {
    leftover_.append(block.view().substr(outcome.scan.consumed));
  }
}

// Leaves in the scan the records and rejects that stand before the fault, if there is one.
void RecordSource::judge_bad_records(Outcome& outcome) {
  Scan& scan = outcome.scan;
  for (size_t i = 0; i < scan.bad.size(); ++i) {
    const BadRecord& bad = scan.bad[i];
    const bool is_rejected = rejects_ != nullptr && bad.rejectable;
    if (is_rejected && totals_.rejected < request_.max_rejects) {
      ++totals_.rejected;
      continue;
    }
    const std::string cure =
        is_rejected       ? fmt::format("that is more bad records than max_rejects={}", request_.max_rejects)
        : !bad.rejectable ? std::string(bad.cure)
                          : fmt::format("{}{}rejects=\"bad.csv\" sets bad records aside", bad.cure,
                                        bad.cure.empty() ? "" : ", and ");
    outcome.fault = std::make_exception_ptr(
        Error("{}{}: {}; {}", place_prefix(outcome.place + bad.line), bad.reason, show(bad.text), cure));
    scan.records = bad.records_before;
    scan.bad = scan.bad.first(i);
    return;
  }
}

void RecordSource::count(const Claim& claim, const Scan& scan) {
  totals_.skipped += scan.skipped;
  totals_.blank += scan.blank;
  if (const size_t seen = scan.records + scan.skipped + scan.bad.size(); seen > 0) {
    // Narrow records come in smaller blocks, which keeps a batch's columns in cache.
    const size_t fitting = std::max(scan.consumed * most_records_ / seen / 8 * 7, 4 * kKiB);
    claim_size_ = std::min(fitting, settings().block_size);
  }
  if (!claim.table) return;
  const Table& table = *claim.table;
  if (claim.is_last) totals_.scrubbed += table.scrubbed;
  if (!claim.is_first || table.begin != table.heading().bytes) return;
  totals_.bytes += table.begin;
  totals_.title_lines += table.heading().lines_skipped;
  if (table.heading().lines_skipped > 0 && totals_.tables_with_titles++ == 0)
    totals_.first_with_titles = table.name;
}

void RecordSource::emit(const Claim& claim, const Outcome& outcome, Worker& worker, Consumer& out) const {
  Arena& arena = worker.arena;
  const Scan& scan = outcome.scan;
  const std::span<Column> columns = make_columns(width_ + (request_.source_column ? 1 : 0), arena);
  Batch batch;
  batch.size = scan.records;
  batch.columns = columns;
  batch.first_place = outcome.place;
  batch.sequence = worker.first_sequence + claim.index;
  if (scan.records > 0) {
    const std::vector<std::string>& missing = request_.options.missing;
    const Grid* grid = missing.empty() ? scan.grid : arena.make<MissingGrid>(scan.grid, missing);
    for (size_t i = 0; i < width_; ++i) {
      const size_t own = claim.table->column_of[i];
      if (own == Table::kAbsent) continue;
      const Number* numbers = scan.numbers != nullptr ? scan.numbers[own] : nullptr;
      columns[i] = numbers != nullptr ? Column::of(numbers) : Column::of(grid, own);
    }
    if (request_.source_column)
      columns.back() = Column::of(arena.make<ConstantGrid>(Field(arena.copy(claim.table->name))), 0);
    if (scan.record_lines != nullptr) {
      auto* places = arena.array<Place>(scan.records);
      for (size_t i = 0; i < scan.records; ++i) places[i] = outcome.place + scan.record_lines[i];
      batch.places = places;
    }
  }
  for (size_t begin = 0, end = 0; begin < scan.records || begin == 0; begin = end) {
    const Arena::Scope scope(arena);
    end = std::min(begin + most_records_, scan.records);
    Batch slice = batch.slice(begin, end, arena);
    slice.last = end == scan.records;
    if (slice.last) slice.fault = outcome.fault;
    out.consume(slice, worker);
    if (slice.last) break;
  }
}

void RecordSource::emit_rejects(const Claim& claim, const Outcome& outcome, Worker& worker) const {
  Arena& arena = worker.arena;
  const std::span<const BadRecord> bad = outcome.scan.bad;
  auto* lines = arena.array<Number>(bad.size());
  auto* reasons = arena.array<Field>(bad.size());
  auto* texts = arena.array<Field>(bad.size());
  for (size_t i = 0; i < bad.size(); ++i) {
    lines[i] = Number::integer(static_cast<int64_t>(line_of(outcome.place + bad[i].line)));
    reasons[i] = Field(bad[i].reason);
    texts[i] = Field(bad[i].text);
  }
  const ConstantGrid file(bad.empty() ? Field() : Field(arena.copy(claim.table->name)));
  const Column columns[] = {Column::of(&file, 0), Column::of(lines), Column::of(reasons), Column::of(texts)};
  Batch batch;
  batch.size = bad.size();
  batch.columns = columns;
  batch.sequence = worker.first_sequence + claim.index;
  batch.fault = outcome.fault;
  rejects_->consume(batch, worker);
  // The rejects must have the whole input, so no `head` can excuse a fault.
  worker.report_fault(batch);
}

}  // namespace wring
