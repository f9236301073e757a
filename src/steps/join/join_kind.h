#pragma once

#include "data/batch.h"

namespace wring {

struct JoinKind {
  const char* name;
  bool keeps_matched;
  bool keeps_lone_left;
  bool keeps_lone_right;
  bool adds_columns;  // And so gives a record for every match.
};

// A batch of the right input, as a join stores it. It has stand-ins and places only if lone right
// records are kept.
struct RightRows {
  size_t count;
  const Field* keys;
  const Field* lines;
  const Field* stand_ins;
  const Place* places;
};

}  // namespace wring
