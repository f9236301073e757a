#include "filters/hex_reverse.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/message.h"

namespace wring {
namespace {

constexpr size_t kLongestRow = 64 * kKiB;
constexpr size_t kLargestPiece = 256 * kKiB;
constexpr std::string_view kBlanks = " \t\r\n";

}  // namespace

HexReverse::HexReverse(const HexOptions& options, std::string name)
    : options_(options), name_(std::move(name)) {}

void HexReverse::feed(std::string_view padded, Buffer& out) {
  if (options_.layout == HexOptions::Layout::plain) return read_plain(padded, out);
  text_.erase_front(std::exchange(read_, 0));
  if (text_.size() > kLongestRow)
    throw Error("{}:{}: this line is too long for a row of a dump; plain digits need -p", name_, line_);
  text_.append(padded);
  resume(out);
}

void HexReverse::finish(Buffer& out) {
  if (open_digit_ >= 0) throw Error("{}:{}: the dump ends in the middle of a byte", name_, line_);
  feed("\n", out);
}

bool HexReverse::resume(Buffer& out) {
  const size_t before = out.size();
  for (size_t end = 0; out.size() - before < kLargestPiece &&
                       (end = text_.view().find('\n', read_)) != std::string_view::npos;) {
    if (!read_row(text_.view().substr(read_, end - read_), out)) continue;
    read_ = end + 1;
    ++line_;
  }
  return out.size() > before;
}

void HexReverse::read_plain(std::string_view text, Buffer& out) {
  char* to = out.prepare(text.size() / 2 + 1);
  int open = open_digit_;
  for (size_t at = 0; at < text.size(); ++at) {
    const int value = hex_value(text[at]);
    if (value >= 0) {
      if (open >= 0) *to++ = static_cast<char>(open * 16 + value);
      open = open >= 0 ? -1 : value;
    } else if (kBlanks.find(text[at]) == std::string_view::npos) {
      throw Error("{}:{}: {} is no hex digit; a dump with offsets is read without -p", name_, line_,
                  show(text.substr(at, 1)));
    } else if (text[at] == '\n') {
      ++line_;
    }
  }
  open_digit_ = open;
  out.commit(to);
}

bool HexReverse::fill_gap(uint64_t offset, Buffer& out) {
  if (offset < written_)
    throw Error("{}:{}: offset {:x} lies before the end of the row above; sort the rows", name_, line_,
                offset);
  const size_t zeros = std::min<uint64_t>(offset - written_, kLargestPiece);
  out.commit(std::fill_n(out.prepare(zeros), zeros, '\0'));
  written_ += zeros;
  return written_ == offset;
}

bool HexReverse::read_row(std::string_view row, Buffer& out) {
  if (row.ends_with('\r')) row.remove_suffix(1);
  const size_t start = row.find_first_not_of(kBlanks);
  if (start == std::string_view::npos || row == "*") return true;
  uint64_t offset = 0;
  const auto [colon, error] = std::from_chars(row.begin() + start, row.end(), offset, 16);
  if (error != std::errc() || colon == row.end() || *colon != ':') {
    throw Error("{}:{}: {} does not start with an offset and a colon; plain digits need -p", name_, line_,
                show(row));
  }
  if (!fill_gap(offset + options_.first_offset, out)) return false;

  const char* at = std::find_if(colon + 1, row.end(), [](char byte) { return byte != ' '; });
  char* to = out.prepare(row.size() / 2);
  const size_t most = options_.columns.value_or(0) > 0 ? options_.columns.value_or(0) : row.size();
  // Two spaces, or a full row, end the digits: the text after them may look like digits too.
  for (const char* const full = to + std::min(most, row.size() / 2);
       at < row.end() && *at != ' ' && to < full;) {
    to = decode_hex({at, std::min(at + 2, row.end())}, to);
    if (to == nullptr)
      throw Error("{}:{}: {} is not pairs of hex digits", name_, line_, show({at, row.end()}));
    at += 2;
    if (at < row.end() && *at == ' ') ++at;
  }
  written_ += to - out.end();
  out.commit(to);
  return true;
}

}  // namespace wring
