#include "io/staged_files.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "base/buffer.h"
#include "base/counters.h"
#include "base/error.h"
#include "base/settings.h"
#include "io/descriptor.h"

namespace wring {
namespace {

constexpr mode_t kNewFileMode = 0666;

std::string folder_of(const std::string& path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

std::string nearest_existing_folder(std::string path, struct stat& status) {
  do {
    path = folder_of(path);
  } while (stat(path.c_str(), &status) != 0 && path != "/");
  return path;
}

size_t own_descriptor_quota() { return std::min<uint64_t>(descriptor_limit() / 4, 4096); }

}  // namespace

// Many files' bytes in one. Each piece is preceded by the place of its file's previous piece, so the memory
// that a file needs does not grow with it.
class StagedFiles::Overflow {
 public:
  struct Piece {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  explicit Overflow(Descriptor file) : file_(std::move(file)) {}

  void append(Piece& last, std::string_view bytes, std::string_view name) {
    for (; !bytes.empty(); bytes.remove_prefix(last.size)) {
      const std::string_view part = bytes.substr(0, kLargestPiece);
      const uint64_t offset = size_.fetch_add(sizeof last + part.size());
      write_all_at(file_.get(), offset, {reinterpret_cast<const char*>(&last), sizeof last}, name);
      write_all_at(file_.get(), offset + sizeof last, part, name);
      last = {offset, part.size()};
    }
  }

  // Gathers from the last piece backwards.
  void copy_out(Piece piece, uint64_t end, int target, std::string_view name) {
    buffer_.resize(sizeof piece + kLargestPiece);
    while (end > 0) {
      char* start = buffer_.end();
      while (piece.size > 0 && start - buffer_.data() >= static_cast<ptrdiff_t>(sizeof piece + piece.size)) {
        start -= piece.size;
        read_all_at(file_.get(), piece.offset, start - sizeof piece, sizeof piece + piece.size, name);
        if (piece.size >= kWorthPunching) punch_hole(file_.get(), piece.offset, piece.size);
        piece = load<Piece>(start - sizeof piece);
      }
      const std::string_view gathered(start, buffer_.end());
      end -= gathered.size();
      write_all_at(target, end, gathered, name);
    }
  }

  // One call for all the files copied out, where an fsync() of each would take minutes.
  void sync_copies() const {
    if (replaces_files && syncfs(file_.get()) != 0) throw_cannot("sync", "the output files");
  }

  bool replaces_files = false;

 private:
  static constexpr size_t kLargestPiece = kMiB;
  static constexpr size_t kWorthPunching = 128 * kKiB;

  Descriptor file_;
  std::atomic<uint64_t> size_ = 0;
  Buffer buffer_;
};

class StagedFiles::File final : public ByteSink {
 public:
  struct Access {
    mode_t mode;
    uid_t user;
    gid_t group;
  };

  void write(std::string_view bytes) override {
    if (overflow != nullptr) {
      overflow->append(last_piece_, bytes, name);
    } else {
      write_all(descriptor.get(), bytes, name);
    }
    size_ += bytes.size();
    counters().output_bytes += bytes.size();
    // Starting the write-back now leaves little for the final sync to wait for.
    constexpr uint64_t kWriteBackStep = 8 * kMiB;
    if (old && descriptor && size_ - written_back_ >= kWriteBackStep) {
      const uint64_t end = size_ / kWriteBackStep * kWriteBackStep;
      sync_file_range(descriptor.get(), static_cast<off_t>(written_back_),
                      static_cast<off_t>(end - written_back_), SYNC_FILE_RANGE_WRITE);
      written_back_ = end;
    }
  }

  void close() override {}
  bool streams() const override { return false; }

  // A replacement is private until it has the old file's owner and mode.
  mode_t first_mode() const { return old ? 0600 : kNewFileMode; }

  void create_named(const std::string& path_for_now) {
    const auto lock = defer_signals();
    descriptor = open_path(path_for_now, O_WRONLY | O_CREAT | O_EXCL, first_mode());
    if (!descriptor) throw_cannot("write", name);
    temporary = path_for_now;
  }

  void copy_old_access() const {
    if (!old) return;
    // Only root can give a file away, but anyone can keep a group that they are in.
    const bool keeps_group = fchown(descriptor.get(), old->user, old->group) == 0 ||
                             fchown(descriptor.get(), static_cast<uid_t>(-1), old->group) == 0;
    // Another group gets no more than everybody had.
    const mode_t lost = keeps_group ? 0 : S_ISGID | (S_IRWXG & ~(old->mode << 3));
    fchmod(descriptor.get(), old->mode & ALLPERMS & ~lost);
    // With an access list, the group's bits are only its mask, and alone they would grant too much.
    constexpr const char* kAccessList = "system.posix_acl_access";
    char list[4096];
    if (const ssize_t size = getxattr(path.c_str(), kAccessList, list, sizeof list); size <= 0) {
      fremovexattr(descriptor.get(), kAccessList);
    } else if (keeps_group && fsetxattr(descriptor.get(), kAccessList, list, size, 0) != 0) {
      throw_cannot("keep the permissions of", name);
    }
  }

  // Leaves the complete file under a temporary name.
  void materialise(const std::string& path_for_now) {
    if (overflow != nullptr) {
      create_named(path_for_now);
      overflow->copy_out(last_piece_, size_, descriptor.get(), name);
      copy_old_access();
    } else if (temporary.empty()) {
      const auto lock = defer_signals();
      if (linkat(AT_FDCWD, proc_path(descriptor.get()).c_str(), AT_FDCWD, path_for_now.c_str(),
                 AT_SYMLINK_FOLLOW) != 0) {
        throw_cannot("write", name);
      }
      temporary = path_for_now;
    }
    if (!descriptor.close()) throw_cannot("write", name);
  }

  // Where it can, this keeps the old file under the temporary name, for undo().
  void put_in_place() {
    struct stat status = {};
    const bool exists = lstat(path.c_str(), &status) == 0;
    if (exists && !S_ISDIR(status.st_mode) && exchange()) {
      state_ = State::exchanged;
      return;
    }
    if (std::rename(temporary.c_str(), path.c_str()) != 0) throw_cannot("write", name);
    temporary.clear();
    state_ = exists ? State::settled : State::created;
  }

  void undo() {
    if (state_ == State::exchanged) exchange();
    if (state_ == State::created) unlink(path.c_str());
    settle();
  }

  void settle() {
    if (!temporary.empty()) unlink(temporary.c_str());
    temporary.clear();
    state_ = State::settled;
  }

  std::string name;
  std::string path;
  std::string temporary;
  std::optional<Access> old;
  Descriptor descriptor;
  Overflow* overflow = nullptr;

 private:
  enum class State { staged, exchanged, created, settled };

  bool exchange() const {
    return renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) == 0;
  }

  State state_ = State::staged;
  Overflow::Piece last_piece_;
  uint64_t size_ = 0;
  uint64_t written_back_ = 0;
};

StagedFiles::StagedFiles() : descriptors_left_(own_descriptor_quota()), name_counter_(getpid()) {
  // Random, since other machines may write to the same folder.
  [[maybe_unused]] const ssize_t size = getrandom(&name_counter_, sizeof name_counter_, GRND_NONBLOCK);
}

StagedFiles::~StagedFiles() { undo(); }

std::string StagedFiles::next_temporary_name(const std::string& folder) {
  if (!on_signal_) on_signal_.emplace([this] { undo(); });
  return fmt::format("{}/.wring-{:016x}", folder, name_counter_++);
}

ByteSink& StagedFiles::add(const std::string& name, const std::string& path,
                           const std::optional<struct stat>& old) {
  auto added = std::make_unique<File>();
  File& file = *added;
  file.name = name;
  file.path = path;
  if (old) file.old = {old->st_mode, old->st_uid, old->st_gid};
  {
    const auto lock = defer_signals();
    files_.push_back(std::move(added));
  }
  struct stat folder_status = {};
  const std::string folder = nearest_existing_folder(path, folder_status);
  if (descriptors_left_ > 0) {
    --descriptors_left_;
    // An unnamed file gets its name through /proc.
    static const bool can_link = access("/proc/self/fd", X_OK) == 0;
    if (can_link) file.descriptor = open_path(folder, O_TMPFILE | O_WRONLY, file.first_mode());
    if (!file.descriptor) file.create_named(next_temporary_name(folder));
    return file;
  }
  std::unique_ptr<Overflow>& overflow = overflows_[folder_status.st_dev];
  if (!overflow) {
    Descriptor scratch = open_scratch(folder);
    if (!scratch) throw_cannot("write", name);
    overflow = std::make_unique<Overflow>(std::move(scratch));
  }
  overflow->replaces_files |= old.has_value();
  file.overflow = overflow.get();
  return file;
}

void StagedFiles::prepare() {
  for (const auto& file : files_) {
    if (!file->old || !file->descriptor) continue;
    file->copy_old_access();
    // Without this, a crash could leave neither the old content nor the new.
    if (fsync(file->descriptor.get()) != 0 && errno != EINVAL) throw_cannot("write", file->name);
  }
}

void StagedFiles::make_folders(const std::string& folder) {
  struct stat status = {};
  if (stat(folder.c_str(), &status) == 0) return;
  if (folder != "/") make_folders(folder_of(folder));
  const auto lock = defer_signals();
  if (mkdir(folder.c_str(), 0777) == 0) {
    made_folders_.push_back(folder);
  } else if (errno != EEXIST) {
    throw_cannot("create the folder", folder);
  }
}

void StagedFiles::commit() {
  for (const auto& file : files_) {
    const std::string folder = folder_of(file->path);
    const std::string temporary = next_temporary_name(folder);
    make_folders(folder);
    file->materialise(temporary);
  }
  for (const auto& [device, overflow] : overflows_) overflow->sync_copies();
  const auto lock = defer_signals();
  for (const auto& file : files_) file->put_in_place();
  for (const auto& file : files_) file->settle();
  made_folders_.clear();
}

void StagedFiles::undo() {
  const auto lock = defer_signals();
  for (const auto& file : files_) file->undo();
  for (; !made_folders_.empty(); made_folders_.pop_back()) rmdir(made_folders_.back().c_str());
}

}  // namespace wring
