#pragma once

#include <functional>

#include "cli/inspect/checker.h"

namespace wring::inspect {

// A finding with its place in the stream. Offsets and bytes are the stored ones, before any conversion.
struct Place {
  Finding finding;
  uint64_t line = 0;
  uint64_t offset = 0;
  std::string_view column;
  std::string_view stored;
  std::string_view text;  // The piece that `finding.at` counts in.
};

// Hears of findings in stream order, on one thread at a time.
class Listener {
 public:
  virtual ~Listener() = default;
  // Whether to work out the places in a piece with this tally.
  virtual bool wants_places(const Tally& tally) const = 0;
  virtual void hear(const Place& place) = 0;
  // A piece is done.
  virtual void flush() {}
  virtual bool has_left() const { return false; }
};

struct Totals {
  Tally tally;
  uint64_t bytes = 0;
  bool ends_in_line_end = true;
};

// Checks the whole stream in one pass, on several threads.
Totals sweep(Subject& subject, Listener& listener);

}  // namespace wring::inspect
