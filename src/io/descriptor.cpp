#include "io/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdlib>

#include "base/error.h"
#include "base/message.h"
#include "io/signals.h"
#include "io/waiting.h"

namespace wring {

bool Descriptor::close() { return number_ < 0 || ::close(release()) == 0; }

Descriptor open_path(const std::string& path, int flags, mode_t mode) {
  if (path.find('\0') != std::string::npos) {
    errno = EINVAL;
    return {};
  }
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode));
}

Descriptor duplicate(int number) { return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)); }

void reserve_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0 && open("/dev/null", O_PATH) != number)
      throw_cannot("reserve", "a closed standard stream");
  }
}

uint64_t descriptor_limit() {
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

std::optional<int> inherited_descriptor(std::string_view path) {
  if (path == "/dev/stdin") return STDIN_FILENO;
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (!path.starts_with(folder)) continue;
    int number = 0;
    const auto [end, problem] = std::from_chars(path.begin() + folder.size(), path.end(), number);
    if (problem == std::errc() && end == path.end()) return number;
  }
  return std::nullopt;
}

std::string proc_path(int number) { return fmt::format("/proc/self/fd/{}", number); }

bool poll_one(int number, short events, int milliseconds) {
  pollfd request = {number, events, 0};
  return poll(&request, 1, milliseconds) > 0;
}

void throw_cannot(std::string_view verb, std::string_view name) {
  const int cause = errno;
  const std::string what = fmt::format("cannot {} {}", verb, printable(name));
  errno = cause;
  throw_errno(what);
}

void write_all(int number, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t size = write(number, bytes.data(), bytes.size());
    if (size >= 0) {
      bytes.remove_prefix(size);
    } else if (errno == EAGAIN) {
      throw_if_unwanted();
      poll_one(number, POLLOUT, kWaitSlice.count());
    } else if (errno != EINTR) {
      throw_cannot("write", name);
    }
  }
}

void write_all_at(int number, uint64_t offset, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t size = pwrite(number, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) throw_cannot("write", name);
    bytes.remove_prefix(size);
    offset += size;
  }
}

void read_all_at(int number, uint64_t offset, char* out, size_t size, std::string_view name) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = pread(number, out + done, size - done, static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw_cannot("read", name);
    if (got == 0) throw Error("{} was truncated while it was being read", printable(name));
    done += got;
  }
}

void punch_hole(int number, uint64_t offset, size_t size) {
  fallocate(number, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
}

Descriptor open_scratch(const std::string& folder) {
  if (Descriptor file = open_path(folder, O_TMPFILE | O_EXCL | O_RDWR, 0600)) return file;
  std::string path = folder + "/.wring-XXXXXX";
  const OnSignal makes_signals_wait([] {});
  const auto lock = defer_signals();
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (file) unlink(path.c_str());
  return file;
}

}  // namespace wring
