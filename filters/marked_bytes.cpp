#include "filters/marked_bytes.h"

namespace wring {

MarkedBytes::MarkedBytes(const std::optional<std::string>& encoding)
    : notable_(CharSet("bad,cr,lf")), bytes_(0), marks_(0) {
  if (encoding) decoder_.emplace(*encoding);
}

void MarkedBytes::push(std::string_view bytes, bool at_end) {
  bytes_.append(bytes);
  std::memset(marks_.prepare(bytes_.size() - marks_.size()), 0, bytes_.size() - marks_.size());
  if (decoder_) {
    mark_decoded(*decoder_, at_end);
  } else {
    mark_utf8(at_end);
  }
  if (at_end || last_cr_end_ != marks_.size()) open_cr_.reset();
}

void MarkedBytes::mark_utf8(bool at_end) {
  const size_t start = marks_.size();
  std::string_view text = bytes_.view().substr(start);
  if (!at_end) text.remove_suffix(unfinished_tail(text));
  marks_.resize(start + text.size());
  if (found_.size() < text.size()) found_.resize(text.size());
  const size_t count = notable_.find_all(text, found_.data());
  for (size_t i = 0; i < count; ++i) mark_member(start + found_[i], first_rune(text.substr(found_[i])));
}

void MarkedBytes::mark_decoded(CharDecoder& decoder, bool at_end) {
  size_t at = marks_.size();
  codes_.resize(bytes_.size(), CharDecoder::kNoCode);
  while (at < bytes_.size()) {
    const std::optional<Rune> whole = decoder.next(bytes_.view().substr(at));
    if (!whole && !at_end) break;
    const Rune character = whole.value_or(Rune{kStrayBase + 0x80, 1});
    codes_[at] = character.code;
    if (notable_.set().contains(character.code)) mark_member(at, character);
    at += character.size;
  }
  marks_.resize(at);
}

void MarkedBytes::mark_member(size_t at, Rune character) {
  char* marks = marks_.data() + at;
  if (character.code == '\n' || character.code == '\r') {
    if (character.code == '\n' && open_cr_ && last_cr_end_ == at) marks[-1] = static_cast<char>(Mark::none);
    marks[character.size - 1] = static_cast<char>(Mark::line_end);
    if (character.code == '\r') {
      open_cr_ = at;
      last_cr_end_ = at + character.size;
    }
  } else if (character.code != kByteOrderMarkCode || at > 0 || popped_) {
    for (size_t i = 0; i < character.size; ++i) marks[i] = static_cast<char>(Mark::bad);
  }
}

void MarkedBytes::pop(size_t count) {
  if (count == 0) return;
  bytes_.erase_front(count);
  marks_.erase_front(count);
  if (decoder_) codes_.erase(codes_.begin(), codes_.begin() + static_cast<ptrdiff_t>(count));
  if (open_cr_) {
    *open_cr_ -= count;
    last_cr_end_ -= count;
  }
  popped_ = true;
}

size_t MarkedBytes::find(Mark wanted, size_t from, size_t to) const {
  return std::min(marks_.view().substr(0, to).find(static_cast<char>(wanted), from), to);
}

}  // namespace wring
