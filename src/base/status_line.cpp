#include "base/status_line.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>

namespace wring {
namespace {
std::mutex status_mutex;
bool is_shown = false;
bool has_ended = false;
}  // namespace

void show_status(std::string_view text) {
  const std::lock_guard lock(status_mutex);
  if (has_ended) return;
  winsize size{};
  is_shown = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0;
  // A line that wraps could not be erased.
  if (size.ws_col > 0) text = text.substr(0, size.ws_col - 1);
  std::fputs((is_shown ? fmt::format("\r{}\x1b[K", text) : fmt::format("{}\n", text)).c_str(), stderr);
}

void clear_status() {
  const std::lock_guard lock(status_mutex);
  if (is_shown) std::fputs("\r\x1b[K", stderr);
  is_shown = false;
}

void end_status() {
  if (isatty(STDERR_FILENO) == 0) return;
  {
    const std::lock_guard lock(status_mutex);
    has_ended = true;
  }
  clear_status();
}

}  // namespace wring
