#include "format/record_framing.h"

#include <algorithm>

#include "base/error.h"
#include "base/message.h"
#include "format/line_cursor.h"

namespace wring {
namespace {

using Framing = RecordLayout::Framing;

constexpr size_t kDescriptorSize = 4;
constexpr char kEbcdicLineEnds[] = "\x15\x25";

// The length, itself included, that the descriptor at the start of `bytes` gives; 0 if it is none.
size_t described_size(std::string_view bytes) {
  const size_t size = static_cast<uint8_t>(bytes[0]) << 8 | static_cast<uint8_t>(bytes[1]);
  return size >= kDescriptorSize && bytes[2] == 0 && bytes[3] == 0 ? size : 0;
}

// The size of the whole records with which `bytes` start.
size_t walk(std::string_view bytes) {
  size_t at = 0;
  while (bytes.size() - at >= kDescriptorSize) {
    const size_t size = described_size(bytes.substr(at));
    if (size == 0 || size > bytes.size() - at) break;
    at += size;
  }
  return at;
}

bool is_block_of_records(std::string_view payload) {
  return !payload.empty() && walk(payload) == payload.size();
}

}  // namespace

Framer::Framer(const RecordLayout& layout, bool is_ebcdic, const Opening& opening)
    : framing_(layout.framing), record_size_(layout.record_size) {
  Lookahead& bytes = opening.bytes;
  if (framing_ == Framing::lines_or_fixed) {
    // Lines may be longer than the layout, and text records without line ends hold none at all.
    const size_t most = record_size_ + 64 * kKiB;
    const StreamStart::Line line = StreamStart(bytes).line(0, most);
    const bool is_final_line_end = line.text.size() > record_size_ && line.text.size() % record_size_ == 0 &&
                                   bytes.peek(line.next + 1).size() == line.next;
    framing_ = line.next > line.text.size() && !is_final_line_end ? Framing::lines : Framing::fixed;
  }
  if (has_lines() && is_ebcdic) find_ebcdic_line_end(opening);
  if (framing_ == Framing::variable && bytes.peek(kDescriptorSize).size() == kDescriptorSize) {
    const size_t size = std::max(described_size(bytes.buffered()), kDescriptorSize);
    if (is_block_of_records(bytes.peek(size).substr(kDescriptorSize))) {
      throw Error("{}:1: this record is a block of records, each with its descriptor; say recfm=vb",
                  printable(opening.name));
    }
  }
}

void Framer::find_ebcdic_line_end(const Opening& opening) {
  const std::string_view start = opening.bytes.peek(record_size_ + 64 * kKiB);
  const size_t found = start.find_first_of(kEbcdicLineEnds);
  if (found == std::string_view::npos && start.size() > record_size_) {
    throw Error("{}: has no line ends; give the length of its records with lrecl=, or say recfm=v",
                printable(opening.name));
  }
  ebcdic_line_end_ = found == std::string_view::npos ? kEbcdicLineEnds[0] : start[found];
}

size_t Framer::guess_cut(std::string_view window, uint64_t offset) const {
  if (ebcdic_line_end_) return window.rfind(*ebcdic_line_end_) + 1;
  if (has_lines()) return after_last_line_end(window);
  if (has_fixed_size())
    return window.size() - std::min<size_t>((offset + window.size()) % record_size_, window.size());
  const size_t size = walk(window);
  const bool is_broken = window.size() - size >= kDescriptorSize && described_size(window.substr(size)) == 0;
  return is_broken ? window.size() : size;
}

std::span<Frame> Framer::split(const Block& block, Arena& arena) const {
  ArenaList<Frame> frames(arena, block.expected_records());
  if (ebcdic_line_end_) {
    split_ebcdic_lines(block, frames);
  } else if (has_lines()) {
    LineCursor cursor(block.text, block.at_end);
    for (LineCursor::Line line; (line = cursor.next()).size > 0;) frames.push_back({line.text, line.size});
  } else if (has_fixed_size()) {
    for (std::string_view rest = block.text; rest.size() >= (block.at_end ? 1 : record_size_);) {
      const std::string_view record = rest.substr(0, record_size_);
      frames.push_back({record, record.size()});
      rest.remove_prefix(record.size());
    }
  } else {
    split_described(block, frames);
  }
  return frames.items();
}

void Framer::split_ebcdic_lines(const Block& block, ArenaList<Frame>& frames) const {
  for (std::string_view rest = block.text; !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find(ebcdic_line_end_.value_or(0)));
    if (line.size() == rest.size() && !block.at_end) return;
    const size_t size = std::min(line.size() + 1, rest.size());
    if (line.ends_with('\r')) line.remove_suffix(1);
    frames.push_back({line, size});
    rest.remove_prefix(size);
  }
}

void Framer::split_described(const Block& block, ArenaList<Frame>& frames) const {
  for (std::string_view rest = block.text; !rest.empty();) {
    const size_t size = rest.size() < kDescriptorSize ? SIZE_MAX : described_size(rest);
    if (size == 0)
      return frames.push_back(
          {rest.substr(0, kDescriptorSize), 0, "no record descriptor, or that of a spanned record"});
    if (size > rest.size()) {
      if (block.at_end) frames.push_back({rest, 0, "the file ends inside this record"});
      return;
    }
    std::string_view payload = rest.substr(kDescriptorSize, size - kDescriptorSize);
    rest.remove_prefix(size);
    if (framing_ == Framing::variable) {
      frames.push_back({payload, size});
      continue;
    }
    if (!is_block_of_records(payload))
      return frames.push_back({payload, 0, "a block that its records' descriptors do not fill"});
    for (size_t extra = kDescriptorSize; !payload.empty(); extra = 0) {
      const size_t inner = described_size(payload);
      frames.push_back({payload.substr(kDescriptorSize, inner - kDescriptorSize), inner + extra});
      payload.remove_prefix(inner);
    }
  }
}

}  // namespace wring
