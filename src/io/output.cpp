#include "io/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "base/counters.h"
#include "base/error.h"
#include "base/message.h"
#include "base/status_line.h"
#include "io/descriptor.h"
#include "io/output_pipe.h"
#include "io/staged_files.h"
#include "io/waiting.h"

namespace wring {
namespace {

// A device, or a file that the shell opened.
class InPlace final : public ByteSink {
 public:
  InPlace(Descriptor descriptor, std::string name, bool streams)
      : descriptor_(std::move(descriptor)), name_(std::move(name)), streams_(streams) {
    if (!descriptor_) throw_cannot("write", name_);
    is_terminal_ = isatty(descriptor_.get()) != 0;
  }

  void write(std::string_view bytes) override {
    if (is_terminal_) end_status();
    write_all(descriptor_.get(), bytes, name_);
    counters().output_bytes += bytes.size();
  }
  void close() override {
    if (!descriptor_.close()) throw_cannot("write", name_);
  }
  bool streams() const override { return streams_; }

 private:
  Descriptor descriptor_;
  std::string name_;
  bool streams_;
  bool is_terminal_ = false;
};

constexpr int kMostLinks = 40;

// The descriptor that `path` stands for, perhaps through links, as a container's log files do.
std::optional<int> descriptor_behind(std::filesystem::path path) {
  std::error_code no_link;
  for (int links = 0; !no_link && links < kMostLinks; ++links) {
    if (const auto number = inherited_descriptor(path.lexically_normal().native())) return number;
    path = path.parent_path() / std::filesystem::read_symlink(path, no_link);
  }
  return std::nullopt;
}

// The absolute path that writing to `path` reaches, through links whose targets need not exist.
std::string resolve(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code problem;
  fs::path resolved = fs::absolute(path, problem);
  for (int links = 0; !problem && links < kMostLinks; ++links) {
    resolved = fs::weakly_canonical(resolved, problem);
    std::error_code no_link;
    const fs::path target = fs::read_symlink(resolved, no_link);
    if (!problem && no_link) return resolved.string();
    resolved = resolved.parent_path() / target;
  }
  errno = problem ? problem.value() : ELOOP;
  throw_cannot("write", path);
}

}  // namespace

struct Outputs::State {
  std::mutex mutex;
  std::unordered_set<std::string> claimed;
  StagedFiles files;
  std::vector<std::unique_ptr<InPlace>> in_place;
  std::vector<std::unique_ptr<OutputPipe>> pipes;

  void claim(const std::string& identity, const std::string& name) {
    if (!claimed.insert(identity).second) {
      throw UsageError("{} is written twice; give each output a path of its own", printable(name));
    }
  }

  ByteSink& open_inherited(int number, const std::string& name) {
    struct stat status = {};
    if (fstat(number, &status) != 0) throw_cannot("write", name);
    if (S_ISCHR(status.st_mode)) return add_in_place(duplicate(number), name, true);
    std::error_code unknown;
    const std::string target = std::filesystem::read_symlink(proc_path(number), unknown);
    claim(unknown ? proc_path(number) : target, name);
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
      return *pipes.emplace_back(OutputPipe::for_inherited(number, name));
    }
    return add_in_place(duplicate(number), name, false);
  }

  ByteSink& open_named(const std::string& name) {
    if (name.empty() || name.find('\0') != std::string::npos) {
      throw UsageError("{} is not a path to write", show(name));
    }
    struct stat status = {};
    bool exists = stat(name.c_str(), &status) == 0;
    if (!exists && errno != ENOENT) throw_cannot("write", name);
    const std::string path = resolve(name);
    exists = exists || stat(path.c_str(), &status) == 0;  // As "absent/../old.csv" does.
    if (path.ends_with('/') || S_ISDIR(status.st_mode)) {
      throw Error("cannot write {}: it is a folder; name a file in it", printable(name));
    }
    if (exists && !S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
      return add_in_place(open_path(name, O_WRONLY), name, true);
    }
    claim(path, name);
    if (S_ISFIFO(status.st_mode)) return *pipes.emplace_back(OutputPipe::for_fifo(name));
    // A rename would replace a read-only file without complaint.
    if (exists && access(path.c_str(), W_OK) != 0) throw_cannot("write", name);
    return files.add(name, path, exists ? std::optional(status) : std::nullopt);
  }

  ByteSink& add_in_place(Descriptor descriptor, const std::string& name, bool streams) {
    return *in_place.emplace_back(std::make_unique<InPlace>(std::move(descriptor), name, streams));
  }

  void finish_pipes() {
    {
      // The input may have ended only because the same Ctrl-C killed its producer.
      const auto no_signal_yet = defer_signals();
    }
    for (const auto& pipe : pipes) pipe->release();
    // Every pipe is asked in every round, so that one's failure is not hidden by a wait for another.
    for (std::chrono::microseconds pause(50);
         std::ranges::count_if(pipes, [](const auto& pipe) { return !pipe->finished(); }) > 0;
         pause = std::min<std::chrono::microseconds>(pause * 3 / 2, kWaitSlice)) {
      throw_if_unwanted();
      std::this_thread::sleep_for(pause);
    }
  }
};

Outputs::Outputs() : state_(std::make_unique<State>()) {}

Outputs::~Outputs() = default;

ByteSink& Outputs::open(const OutputSpec& spec) {
  const std::lock_guard lock(state_->mutex);
  if (spec.kind == OutputSpec::Kind::command)
    return *state_->pipes.emplace_back(OutputPipe::for_command(spec));
  if (spec.text == "-") return state_->open_inherited(STDOUT_FILENO, "standard output");
  if (const auto number = descriptor_behind(spec.text)) return state_->open_inherited(*number, spec.text);
  return state_->open_named(spec.text);
}

void Outputs::commit() {
  const std::lock_guard lock(state_->mutex);
  for (const auto& sink : state_->in_place) sink->close();
  state_->files.prepare();
  state_->finish_pipes();
  state_->files.commit();
}

}  // namespace wring
