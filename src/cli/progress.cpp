#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <condition_variable>

#include "base/counters.h"
#include "base/settings.h"
#include "base/status_line.h"

namespace wring {
namespace {

using Clock = std::chrono::steady_clock;

std::string minutes(double seconds) {
  const auto whole = static_cast<uint64_t>(seconds);
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

std::string describe_progress(Clock::time_point start) {
  constexpr size_t kBarWidth = 24;
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  const uint64_t read = counters().stored_bytes_read;
  const uint64_t expected = counters().stored_bytes_expected;
  const std::string rate = format_size(static_cast<uint64_t>(static_cast<double>(read) / seconds));
  const std::string amounts =
      fmt::format("{} read, {}/s, {} written", format_size(read), rate, format_size(counters().output_bytes));
  if (counters().input_size_unknown || read == 0 || expected == 0)
    return fmt::format("{}, {} so far", amounts, minutes(seconds));
  const double done = std::min(static_cast<double>(read) / static_cast<double>(expected), 1.0);
  return fmt::format("[{:<{}}] {:3.0f}%  {}, {}", std::string(static_cast<size_t>(done * kBarWidth), '#'),
                     kBarWidth, 100 * done, amounts,
                     done < 1 ? minutes(seconds / done - seconds) + " left" : "finishing");
}

}  // namespace

Progress::Progress(bool forced) {
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  if (settings().quiet || !(forced || on_terminal)) return;
  thread_ = std::jthread([=, start = Clock::now()](const std::stop_token& stop) {
    using std::chrono::milliseconds;
    const milliseconds interval(on_terminal ? 200 : 1000);
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    for (auto wait = forced ? interval : milliseconds(1000);
         !stopped.wait_for(lock, stop, wait, [&] { return stop.stop_requested(); }); wait = interval) {
      show_status(describe_progress(start));
    }
    if (!on_terminal) show_status(describe_progress(start));
    clear_status();
  });
}

}  // namespace wring
