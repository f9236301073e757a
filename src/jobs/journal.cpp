#include "jobs/journal.h"

#include <algorithm>
#include <charconv>
#include <ctime>

#include "format/csv_encode.h"
#include "format/encoder.h"

namespace wring {
namespace {

constexpr size_t kFingerprintSize = 32;

std::string iso_time(int64_t milliseconds) {
  if (milliseconds == 0) return {};
  const time_t seconds = milliseconds / 1000;
  tm utc = {};
  gmtime_r(&seconds, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900, utc.tm_mon + 1,
                     utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, milliseconds % 1000);
}

void append_record(std::initializer_list<std::string_view> values, Buffer& out, Arena& arena) {
  const Arena::Scope scope(arena);
  encode_csv(single_record({values.begin(), values.size()}, arena), {}, out, arena);
}

}  // namespace

std::string format_entry(const JournalEntry& entry) {
  const JobState& state = entry.state;
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", kStatusNames[static_cast<size_t>(state.status)],
                     state.exit, state.start, state.stop, state.attempts, state.slurm_name, entry.name,
                     entry.fingerprint);
}

std::optional<JournalEntry> parse_entry(std::string_view line) {
  const auto next = [&] {
    const std::string_view field = line.substr(0, line.find('\t'));
    line.remove_prefix(std::min(field.size() + 1, line.size()));
    return field;
  };
  const auto next_number = [&](auto& number) {
    const std::string_view field = next();
    return std::from_chars(field.begin(), field.end(), number).ec == std::errc();
  };
  JournalEntry entry;
  JobState& state = entry.state;
  const auto* status = std::ranges::find(kStatusNames, next());
  if (status == kStatusNames.end() || !next_number(state.exit) || !next_number(state.start) ||
      !next_number(state.stop) || !next_number(state.attempts)) {
    return std::nullopt;
  }
  state.status = static_cast<JobStatus>(status - kStatusNames.begin());
  state.slurm_name = next();
  entry.name = next();
  entry.fingerprint = line;
  if (line.size() != kFingerprintSize) return std::nullopt;
  return entry;
}

Buffer format_status_table(const Queue& queue, const JobBoard& board) {
  Arena arena;
  Buffer table;
  append_record({"job", "status", "exit", "start", "stop", "attempts"}, table, arena);
  for (size_t job = 0; job < queue.jobs.size(); ++job) {
    const JobState& state = board[job];
    append_record({queue.jobs[job].name, kStatusNames[static_cast<size_t>(state.status)],
                   state.stop != 0 ? std::to_string(state.exit) : "", iso_time(state.start),
                   iso_time(state.stop), std::to_string(state.attempts)},
                  table, arena);
  }
  return table;
}

}  // namespace wring
