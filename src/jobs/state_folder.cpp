#include "jobs/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_set>

#include "base/message.h"
#include "io/file_names.h"
#include "jobs/journal.h"

namespace wring {
namespace {

constexpr std::string_view kFormatName = "wring-jobs ";
constexpr uint64_t kFormatVersion = 1;

// Bytes of the lock file.
constexpr off_t kWriterByte = 0;    // Held briefly, to change the journal or status.csv.
constexpr off_t kPresenceByte = 1;  // Shared by all runners at work.

std::string log_name(const Job& job) {
  return escape_file_name(job.name, Escaping::needed, kLongestEscapedName);
}

Descriptor open_or_throw(const std::string& path, int flags) {
  Descriptor file = open_path(path, flags, 0666);
  if (!file) throw_cannot("open", path);
  return file;
}

std::string read_from(const Descriptor& file, uint64_t offset, const std::string& path) {
  const off_t size = lseek(file.get(), 0, SEEK_END);
  if (size < 0) throw_cannot("read", path);
  std::string text(std::max<uint64_t>(size, offset) - offset, '\0');
  read_all_at(file.get(), offset, text.data(), text.size(), path);
  return text;
}

// Returns the size of the whole lines.
template <class Visit>
size_t for_each_entry(std::string_view text, const Visit& visit) {
  size_t start = 0;
  for (size_t end = 0; (end = text.find('\n', start)) != std::string_view::npos; start = end + 1) {
    if (auto entry = parse_entry(text.substr(start, end - start))) visit(*entry);
  }
  return start;
}

}  // namespace

class StateFolder::Exclusive {
 public:
  explicit Exclusive(const StateFolder& folder) : folder_(folder) { folder.lock(kWriterByte, F_WRLCK, true); }
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;
  ~Exclusive() { folder_.lock(kWriterByte, F_UNLCK, false); }

 private:
  const StateFolder& folder_;
};

StateFolder::StateFolder(const std::string& path, const Queue& queue, JobBoard& board)
    : folder_(path.ends_with('/') ? path : path + "/"),
      journal_path_(folder_ + "journal"),
      queue_(queue),
      board_(board) {
  for (size_t job = 0; job < queue.jobs.size(); ++job)
    by_fingerprint_.emplace(queue.jobs[job].fingerprint, job);
  if (!has_version()) refuse_foreign_files();
  create_folders(folder_);
  lock_ = open_or_throw(folder_ + "lock", O_RDWR | O_CREAT);

  const Exclusive exclusive(*this);
  if (!has_version()) replace(folder_ + "version", fmt::format("{}{}\n", kFormatName, kFormatVersion), true);
  if (lock(kPresenceByte, F_WRLCK, false)) start_new_run();
  lock(kPresenceByte, F_RDLCK, true);
  journal_ = open_or_throw(journal_path_, O_RDWR | O_CREAT | O_APPEND);
  refresh();
}

bool StateFolder::has_version() const {
  const std::string path = folder_ + "version";
  if (access(path.c_str(), F_OK) != 0) return false;
  const std::string text = read_from(open_or_throw(path, O_RDONLY), 0, path);
  const uint64_t version =
      text.starts_with(kFormatName) ? std::strtoull(&text[kFormatName.size()], nullptr, 10) : 0;
  if (version == 0) throw Error("{} is not a queue's version file; choose another --state", printable(path));
  if (version > kFormatVersion) {
    throw Error(
        "{} has format version {}, and this wring knows only {}; upgrade wring, or choose another --state",
        printable(folder_), version, kFormatVersion);
  }
  return true;
}

void StateFolder::refuse_foreign_files() const {
  for (const std::string& name : names_in_folder(folder_)) {
    const bool would_be_overwritten = name == "journal" || name == "status.csv" || name.ends_with(".log");
    // Another runner may have set the folder up in the meantime.
    if (would_be_overwritten && !has_version()) {
      throw Error("{} is no state folder, and its {} could be overwritten; choose another --state",
                  printable(folder_), printable(name));
    }
  }
}

bool StateFolder::lock(off_t byte, short type, bool wait) const {
  struct flock range = {};
  range.l_type = type;
  range.l_start = byte;
  range.l_len = 1;
  while (fcntl(lock_.get(), wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) != 0) {
    if (errno == EAGAIN || errno == EACCES || type == F_UNLCK) return false;
    if (errno != EINTR) throw_cannot("lock", folder_);
  }
  return true;
}

// Keeps each job's latest entry if the job is done, or may still be running on a cluster. A job that has
// changed loses its entry, so that changing it back runs it again.
void StateFolder::start_new_run() {
  const std::string journal = read_from(open_or_throw(journal_path_, O_RDWR | O_CREAT), 0, journal_path_);
  std::vector<JournalEntry> entries;
  for_each_entry(journal, [&](const JournalEntry& entry) { entries.push_back(entry); });
  if (journal.empty()) return;
  std::unordered_set<std::string> names;
  for (const Job& job : queue_.jobs) names.insert(log_name(job));

  std::string kept;
  std::unordered_set<std::string_view> seen;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (!seen.insert(entry->fingerprint).second) continue;
    const bool changed =
        !by_fingerprint_.contains(entry->fingerprint) && names.contains(std::string(entry->name));
    const bool on_cluster = entry->state.status == JobStatus::running && !entry->state.slurm_name.empty();
    if (!changed && (entry->state.status == JobStatus::done || on_cluster)) kept += format_entry(*entry);
  }
  replace(journal_path_, kept, true);
}

void StateFolder::refresh() {
  const std::string text = read_from(journal_, journal_read_, journal_path_);
  journal_read_ += text.size();
  unfinished_line_ += text;
  unfinished_line_.erase(0, for_each_entry(unfinished_line_, [&](const JournalEntry& entry) {
                           const auto job = by_fingerprint_.find(entry.fingerprint);
                           if (job != by_fingerprint_.end()) board_.update(job->second, entry.state);
                         }));
}

void StateFolder::record(size_t job, const JobState& state) {
  const Exclusive exclusive(*this);
  refresh();
  const std::string line = (unfinished_line_.empty() ? "" : "\n") +
                           format_entry({state, log_name(queue_.jobs[job]), queue_.jobs[job].fingerprint});
  write_all(journal_.get(), line, journal_path_);
  journal_read_ += line.size();
  unfinished_line_.clear();
  board_.update(job, state);
}

void StateFolder::write_status() {
  const Exclusive exclusive(*this);
  refresh();
  replace(status_path(), format_status_table(queue_, board_).view(), false);
}

void StateFolder::replace(const std::string& path, std::string_view contents, bool durable) const {
  const std::string draft = folder_ + ".draft";
  Descriptor file = open_or_throw(draft, O_WRONLY | O_CREAT | O_TRUNC);
  write_all(file.get(), contents, path);
  if ((durable && fdatasync(file.get()) != 0) || !file.close() || rename(draft.c_str(), path.c_str()) != 0) {
    throw_cannot("write", path);
  }
}

std::string StateFolder::log_path(size_t job) const { return folder_ + log_name(queue_.jobs[job]) + ".log"; }

Descriptor StateFolder::claim(size_t job) const {
  Descriptor log = open_or_throw(log_path(job), O_WRONLY | O_CREAT | O_APPEND);
  if (flock(log.get(), LOCK_EX | LOCK_NB) == 0) return log;
  if (errno != EWOULDBLOCK) throw_cannot("lock", log_path(job));
  return {};
}

void StateFolder::release(const Descriptor& log) { flock(log.get(), LOCK_UN); }

}  // namespace wring
