#include "io/pipe_census.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/settings.h"

namespace wring {
namespace {
std::atomic<int> outputs = 0;
std::atomic<int> named_inputs = 0;
std::atomic<int> unnamed_inputs = 0;
}  // namespace

CountedPipe::CountedPipe(Direction direction, bool is_named)
    : count_(direction == Direction::output ? outputs : (is_named ? named_inputs : unnamed_inputs)),
      is_named_(is_named) {
  ++count_;
}

CountedPipe::~CountedPipe() { --count_; }

bool CountedPipe::could_deadlock() const {
  return outputs > 1 || named_inputs > 0 || (is_named_ && unnamed_inputs > 0);
}

bool CountedPipe::is_only_output() { return outputs <= 1; }

bool is_named_fifo(int descriptor) {
  struct stat status = {};
  struct statfs file_system = {};
  return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) &&
         fstatfs(descriptor, &file_system) == 0 && file_system.f_type != PIPEFS_MAGIC;
}

void enlarge_pipe(int descriptor) {
  // The kernel has a quota per user, past which all of the user's new pipes are tiny.
  constexpr int kMostEnlarged = 8;
  static std::atomic<int> enlarged = 0;
  if (enlarged++ < kMostEnlarged) fcntl(descriptor, F_SETPIPE_SZ, static_cast<int>(kMiB));
}

}  // namespace wring
