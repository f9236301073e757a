// The text of a state folder's two tables.
#pragma once

#include "base/buffer.h"
#include "jobs/job_board.h"

namespace wring {

struct JournalEntry {
  JobState state;
  std::string_view name;  // As in the name of the job's log.
  std::string_view fingerprint;
};

// With its line end.
std::string format_entry(const JournalEntry& entry);
// Nothing for a line that was cut short.
std::optional<JournalEntry> parse_entry(std::string_view line);

Buffer format_status_table(const Queue& queue, const JobBoard& board);

}  // namespace wring
