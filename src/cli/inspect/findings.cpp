#include "cli/inspect/findings.h"

namespace wring::inspect {
namespace {

template <size_t kSize>
void add_each(std::array<uint64_t, kSize>& sums, const std::array<uint64_t, kSize>& more) {
  for (size_t i = 0; i < kSize; ++i) sums[i] += more[i];
}

}  // namespace

void Tally::add(const Tally& other) {
  add_each(findings, other.findings);
  add_each(line_ends, other.line_ends);
  add_each(strays, other.strays);
  lines += other.lines;
  records += other.records;
  blank += other.blank;
  multibyte += other.multibyte;
  strays_in_runs += other.strays_in_runs;
  unscrubbable += other.unscrubbable;
  has_quoted_field |= other.has_quoted_field;
  has_open_quote |= other.has_open_quote;
  needs_trim |= other.needs_trim;
}

}  // namespace wring::inspect
