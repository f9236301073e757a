#include "steps/read/block_claimer.h"

#include <algorithm>

#include "format/line_ends.h"

namespace wring {
namespace {

// Asks for a cut in ever longer windows at the end of `size` bytes, which start at `offset`. Where no record
// ends, any cut will do that does not split a line end.
template <class LastBytes>
size_t guess_cut(const Table& table, uint64_t offset, size_t size, size_t window_size,
                 const LastBytes& last_bytes) {
  for (;; window_size *= 8) {
    const std::string_view window = last_bytes(std::min(window_size, size));
    const size_t start = size - window.size();
    const size_t cut = table.scanner->guess_cut(window, offset + start - table.heading().bytes);
    if (cut > 0) return start + cut;
    if (start == 0) return without_open_line_end(window).size();
  }
}

}  // namespace

std::optional<Claim> BlockClaimer::claim(Buffer& block, size_t size) {
  Claim claim;
  uint64_t file_offset = 0;
  size_t file_size = 0;
  block.clear();
  block.reserve(0);
  try {
    std::unique_lock lock(lock_);
    if (done_) return std::nullopt;
    try {
      if (!table_) {
        table_ = tables_.next();
        done_ = done_ || !table_;
        if (!table_) return std::nullopt;
        claim.is_first = true;
        offset_ = table_->begin;
      }
      claim.table = table_;
      if (table_->file == nullptr) {
        is_streaming_ = true;
        read_stream(block, size, claim);
        is_streaming_ = false;
      } else {
        file_offset = offset_;
        file_size = cut_file(size);
        offset_ += file_size;
        claim.is_last = offset_ == table_->end;
        claim.at_end = claim.is_last && offset_ >= table_->file->size();
      }
    } catch (const Error&) {
      claim.failure = std::current_exception();
      claim.is_last = true;
      block.resize(without_open_line_end(block.view()).size());
    }
    if (claim.is_last) table_.reset();
    if (claim.failure || (claim.is_last && tables_.is_done())) done_ = true;
    claim.index = next_index_++;
    lock.unlock();

    if (file_size > 0) claim.table->file->read_at(file_offset, block.prepare(file_size), file_size);
    block.resize(block.size() + file_size);
  } catch (const Error&) {
    claim.failure = std::current_exception();
    claim.is_last = true;
    claim.at_end = false;
  } catch (const Cancelled&) {
    throw_if_cancelled();
    if (!done_ || file_size > 0) throw;
    return std::nullopt;
  }
  return claim;
}

void BlockClaimer::stop() {
  done_ = true;
  tables_.interrupt();
}

size_t BlockClaimer::cut_file(size_t size) {
  if (table_->end - offset_ <= size + size / 8) return table_->end - offset_;
  return guess_cut(*table_, offset_, size, window_size_, [&](size_t count) {
    window_.resize(count);
    table_->file->read_at(offset_ + size - count, window_.data(), count);
    return window_.view();
  });
}

size_t BlockClaimer::cut_stream(std::string_view text) const {
  if (table_->scanner->walks()) return table_->scanner->guess_cut(text, 0);
  // A wrong guess would hold back what a slow producer has sent.
  if (text.size() <= 4 * kKiB && text.ends_with('\n') && !table_->records().ready()) return text.size();
  return guess_cut(*table_, offset_, text.size(), window_size_,
                   [&](size_t count) { return text.substr(text.size() - count); });
}

void BlockClaimer::read_stream(Buffer& block, size_t size, Claim& claim) {
  ByteSource& source = table_->records();
  block.append(tail_.view());
  tail_.clear();
  size_t cut = 0;
  while (cut == 0) {
    const size_t wanted = std::max(size, block.size() + std::max(size, block.size()) / 2);
    block.reserve(wanted);
    do {
      const size_t count = source.read(block.end(), wanted - block.size());
      block.resize(block.size() + count);
      if (count > 0) continue;
      claim.is_last = claim.at_end = true;
      table_->close_stream();
      return;
    } while (block.size() < wanted - wanted / 8 && source.ready());
    cut = cut_stream(block.view());
  }
  tail_.append(block.view().substr(cut));
  block.resize(cut);
  offset_ += cut;
}

}  // namespace wring
