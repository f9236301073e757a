#include "filters/hex_dump.h"

#include <algorithm>

namespace wring {

using Mark = MarkedBytes::Mark;

HexDump::HexDump(const HexOptions& options)
    : options_(options), rows_(options), offset_(options.first_offset), line_search_(options.first_offset) {
  if (options.colour || options.only_bad || options.encoding || options.layout == HexOptions::Layout::over ||
      options.first_line > 1 || options.last_line != kUnlimited) {
    marked_.emplace(options.encoding);
  }
  if (options.first_line <= 1) start_at(offset_);
}

void HexDump::start_at(uint64_t offset) {
  offset_ = offset;
  end_offset_ = offset + std::min(options_.length, kUnlimited - offset);
}

void HexDump::feed(std::string_view padded, Buffer& out) {
  if (satisfied()) return;
  if (marked_) {
    marked_->push(padded, false);
    feed_marked(*marked_, false, out);
  } else {
    feed_unmarked(padded.substr(0, end_offset_ - offset_), out);
  }
}

void HexDump::finish(Buffer& out) {
  if (marked_ && !satisfied()) {
    marked_->push({}, true);
    feed_marked(*marked_, true, out);
  }
  rows_.append_rows(short_row_.view(), offset_ - short_row_.size(), out);
  if (is_endless()) out.push_back('\n');
}

void HexDump::feed_unmarked(std::string_view padded, Buffer& out) {
  offset_ += padded.size();
  if (is_endless()) {
    out.commit(encode_hex(padded, options_.letters, out.prepare(2 * padded.size())));
    return;
  }
  if (!short_row_.empty()) {
    const std::string_view rest = padded.substr(0, rows_.columns() - short_row_.size());
    short_row_.append(rest);
    padded.remove_prefix(rest.size());
    if (short_row_.size() < rows_.columns()) return;
    rows_.append_rows(short_row_.view(), offset_ - padded.size() - short_row_.size(), out);
    short_row_.clear();
  }
  const size_t whole = padded.size() - padded.size() % rows_.columns();
  rows_.append_rows(padded.substr(0, whole), offset_ - padded.size(), out);
  short_row_.append(padded.substr(whole));
}

void HexDump::pick_lines(MarkedBytes& bytes) {
  const size_t size = bytes.settled().size();
  const uint64_t front = offset_;
  while (line_ < options_.first_line || (line_ <= options_.last_line && options_.last_line != kUnlimited)) {
    const size_t end = bytes.find(Mark::line_end, line_search_ - front, size);
    line_search_ = front + std::min(end + 1, size);
    if (end == size) break;
    if (++line_ == options_.first_line) start_at(line_search_);
    if (line_ > options_.last_line) end_offset_ = std::min(end_offset_, line_search_);
  }
  if (line_ < options_.first_line) offset_ = line_search_;
  bytes.pop(offset_ - front);
}

void HexDump::feed_marked(MarkedBytes& bytes, bool at_end, Buffer& out) {
  pick_lines(bytes);
  const size_t size = std::min<uint64_t>(bytes.settled().size(), end_offset_ - offset_);
  const bool is_last = at_end || offset_ + size == end_offset_;
  const bool by_lines = options_.layout == HexOptions::Layout::over;
  const size_t columns = rows_.columns();
  size_t from = 0;
  while (from < size) {
    if (options_.only_bad && !by_lines)
      from += (bytes.find(Mark::bad, from, size) - from) / columns * columns;
    size_t to = std::min(from + columns, size);
    const size_t line_end = by_lines ? bytes.find(Mark::line_end, from, to) : to;
    if (line_end < to) {
      to = line_end + 1;
    } else if (from == to || (to - from < columns && !is_last)) {
      break;
    }
    if (!options_.only_bad || bytes.find(Mark::bad, from, to) < to) {
      rows_.append_row(bytes, from, to, offset_ + from, out);
      if (is_endless()) out.resize(out.size() - 1);
    }
    from = to;
  }
  bytes.pop(from);
  offset_ += from;
}

}  // namespace wring
