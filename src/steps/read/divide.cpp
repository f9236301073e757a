#include "steps/read/divide.h"

#include <algorithm>

#include "format/line_ends.h"

namespace wring {
namespace {

// Walks a plain file's records from the first, since nothing else tells a boundary or its line for sure.
class Walker {
 public:
  explicit Walker(const Table& table)
      : table_(table),
        unneeded_(table.heading().columns.size()),
        offset_(table.begin),
        line_(table.heading().lines + 1) {}

  uint64_t offset() const { return offset_; }
  uint64_t line() const { return line_; }

  // Moves to a boundary at or soon after `target`. False if there is none before the end.
  bool advance_to(uint64_t target) {
    constexpr size_t kSmallestStep = 64;
    const size_t most = std::min(kMaxRecordSize, Reservation::limit());
    size_t least = kSmallestStep;
    while (offset_ < target) {
      const size_t size = std::max<uint64_t>(std::min<uint64_t>(target - offset_, 256 * kKiB), least);
      block_.resize(std::min<uint64_t>(size, table_.end - offset_));
      table_.file->read_at(offset_, block_.data(), block_.size());
      arena_.clear();
      const Scan scan = table_.scanner->scan(
          {without_open_line_end(block_.view()), false, unneeded_, false, false}, arena_);
      if (scan.consumed == 0 && (block_.size() < size || size > most)) return false;
      least = scan.consumed == 0 ? size * 2 : kSmallestStep;
      offset_ += scan.consumed;
      line_ += scan.lines;
    }
    return offset_ < table_.end;
  }

 private:
  const Table& table_;
  std::vector<bool> unneeded_;
  uint64_t offset_;
  uint64_t line_;
  Buffer block_;
  Arena arena_;
};

}  // namespace

std::vector<ReadPart> divide_tables(const Tables& tables, size_t most) {
  std::vector<uint64_t> sizes;
  uint64_t total = 0;
  for (const ReadInput& input : tables.inputs()) total += sizes.emplace_back(input.stored_size());
  const uint64_t share = total / std::max<size_t>(most, 1) + 1;

  std::vector<ReadPart> parts(1);
  // A piece belongs to the share in which its middle lies.
  uint64_t last_share = 0;
  const auto add = [&](const ReadPiece& piece, uint64_t middle) {
    if (middle / share > last_share && !parts.back().empty()) parts.emplace_back();
    last_share = middle / share;
    parts.back().push_back(piece);
  };
  uint64_t before = 0;
  for (size_t i = 0; i < sizes.size(); before += sizes[i++]) {
    const std::shared_ptr<Table> table = sizes[i] > share / 2 ? tables.reopen(i) : nullptr;
    if (!table || table->file == nullptr || table->heading().columns.empty()) {
      add({.input = i}, before + sizes[i] / 2);
      continue;
    }
    Walker walker(*table);
    for (bool is_cut = true; is_cut;) {
      ReadPiece piece{i, walker.offset(), table->end, walker.line()};
      const uint64_t target = ((before + piece.begin) / share + 1) * share - before;
      is_cut = target < table->end && walker.advance_to(target);
      if (is_cut) piece.end = walker.offset();
      add(piece, std::min(before + piece.begin, total));
    }
  }
  return parts;
}

}  // namespace wring
