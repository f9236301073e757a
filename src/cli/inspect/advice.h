#pragma once

#include "cli/byte_io.h"
#include "cli/inspect/verdict.h"

namespace wring::inspect {

struct Case {
  const Subject& subject;
  const SubjectOptions& options;
  const InputSpec& input;
  const Tally& tally;
  const Verdict& verdict;
};

// The end of a report on a stream with trouble: some sentences, then the shell command that mends it,
// indented.
std::string advise(const Case& found);

}  // namespace wring::inspect
