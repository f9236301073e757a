#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <new>
#include <system_error>

#include "base/error.h"
#include "base/settings.h"
#include "base/status_line.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/run_command.h"
#include "io/descriptor.h"
#include "io/signals.h"
#include "io/whole_file.h"

namespace wring {
namespace {

int dispatch(std::span<const std::string> arguments) {
  Command command = kRunCommand;
  for (const Command& named : command_table()) {
    if (!arguments.empty() && arguments[0] == named.name) command = named;
  }
  if (*command.name != 0) arguments = arguments.subspan(1);
  const auto options_end = std::find(arguments.begin(), arguments.end(), "--");
  const auto has = [&](const char* option) {
    return std::find(arguments.begin(), options_end, option) != options_end;
  };
  if (has("--version") || has("--help") || has("-h")) {
    write_whole_file("-", has("--version") ? "wring " WRING_VERSION "\n" : command_help(command));
    return 0;
  }
  return command.run(arguments);
}

int fail(int status, const char* message) {
  clear_status();
  std::fprintf(stderr, "wring: %s\n", message);
  return status;
}

}  // namespace
}  // namespace wring

int main(int count, char** words) {
  using namespace wring;
  // Fixed thresholds keep block-sized buffers on the heap, and hand larger ones back, so that the budget
  // holds.
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(768 * kKiB));
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(2 * kMiB));
  try {
    reserve_standard_descriptors();
    install_signal_handling();
    return dispatch(std::vector<std::string>(words + 1, words + count));
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory; lower --memory to what the system can give");
  } catch (const Cancelled&) {
    return fail(1, "interrupted");
  } catch (const std::system_error& error) {
    const bool is_thread = error.code() == std::errc::resource_unavailable_try_again;
    return fail(
        1, is_thread ? "cannot start a thread; lower --threads, or raise ulimit -u or -v" : error.what());
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}
