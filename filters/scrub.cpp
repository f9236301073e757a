#include "filters/scrub.h"

#include "base/error.h"

namespace wring {
namespace {

CharSet unwanted_characters(const ScrubOptions& options) {
  if (options.drop && options.keep)
    throw UsageError("scrub takes drop or keep, not both; scrub twice for that");
  const std::string classes = options.drop.value_or(options.keep.value_or(""));
  if (classes.empty() && options.chars.empty()) {
    throw UsageError("scrub needs classes to drop or keep, such as bad, print or 0xC9");
  }
  CharSet set(classes, options.unit);
  set.add_literals(options.chars);
  if (options.keep) set.invert();
  return set;
}

}  // namespace

Scrubber::Scrubber(const ScrubOptions& options)
    : matcher_(unwanted_characters(options)), replacement_(options.replacement) {}

size_t Scrubber::room_for(std::string_view padded) const {
  return padded.size() + (replacement_.size() > 1 ? matcher_.count(padded) * (replacement_.size() - 1) : 0);
}

uint64_t Scrubber::scrub(std::string_view padded, Buffer& out, bool opens_file) const {
  const CharSet& set = matcher_.set();
  if (opens_file && padded.starts_with(kUtf8Mark) && set.unit() == TextUnit::characters &&
      set.spares_leading_mark()) {
    out.append(kUtf8Mark);
    padded.remove_prefix(kUtf8Mark.size());
  }
  uint64_t count = 0;
  out.commit(matcher_.replace(padded, replacement_, out.prepare(room_for(padded)), count));
  return count;
}

std::string_view Scrubber::scrub(std::string_view padded, Arena& arena, uint64_t& count) const {
  const uint64_t before = count;
  char* start = arena.text(room_for(padded));
  char* end = matcher_.replace(padded, replacement_, start, count);
  arena.shrink_to(count == before ? start : end);
  return count == before ? padded : std::string_view(start, end);
}

void ScrubStream::feed(std::string_view padded, Buffer& out) {
  while (unfinished_tail(unfinished_.view()) > 0) {
    if (padded.empty()) return;
    if (!is_continuation(padded[0])) break;
    unfinished_.push_back(padded[0]);
    padded.remove_prefix(1);
  }
  release(out);
  const size_t whole = padded.size() - unfinished_tail(padded);
  pass(padded.substr(0, whole), out);
  unfinished_.append(padded.substr(whole));
}

void ScrubStream::finish(Buffer& out) {
  release(out);
  at_start_ = true;
}

void ScrubStream::release(Buffer& out) {
  pass(unfinished_.view(), out);
  unfinished_.clear();
}

void ScrubStream::pass(std::string_view padded, Buffer& out) {
  if (!padded.empty()) count_ += scrubber_.scrub(padded, out, std::exchange(at_start_, false));
}

}  // namespace wring
