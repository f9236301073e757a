#include "io/signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace wring {
namespace {

// Most runs have nothing to clean up, and so no thread for it: the handler then ends the process itself.
std::atomic<bool> has_cleaner = false;
std::atomic<int> arrived = 0;
sem_t wake_cleaner;

struct Cleanups {
  std::recursive_mutex mutex;
  std::list<std::function<void()>> entries;
};

Cleanups& cleanups() {
  static auto* const instance = new Cleanups;  // Never destroyed: a signal may come during exit.
  return *instance;
}

void raise_unhandled(int number) {
  std::signal(number, SIG_DFL);
  std::raise(number);
}

[[noreturn]] void clean_up_and_die() {
  cleanups().mutex.lock();
  const int number = arrived.exchange(0);  // A cleanup may itself defer signals.
  for (const auto& cleanup : cleanups().entries) cleanup();
  raise_unhandled(number);
  _exit(128 + number);
}

void on_fatal_signal(int number) {
  if (!has_cleaner) return raise_unhandled(number);
  arrived = number;
  sem_post(&wake_cleaner);
}

// Leaves alone a signal that the parent chose to ignore, as nohup does.
void handle(int number, void (*handler)(int)) {
  struct sigaction action = {};
  sigaction(number, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

}  // namespace

void install_signal_handling() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) handle(number, on_fatal_signal);
  // An empty handler, unlike SIG_IGN, does not survive exec.
  for (const int number : {SIGPIPE, SIGXFSZ}) handle(number, [](int) {});
  // If this were inherited as ignored, commands' exit statuses would be lost.
  std::signal(SIGCHLD, SIG_DFL);
}

OnSignal::OnSignal(std::function<void()> cleanup) {
  const auto lock = defer_signals();
  if (!has_cleaner) {
    sem_init(&wake_cleaner, 0, 0);
    std::thread([] {
      while (sem_wait(&wake_cleaner) != 0) {
      }
      clean_up_and_die();
    }).detach();
    has_cleaner = true;
  }
  entry_ = cleanups().entries.insert(cleanups().entries.begin(), std::move(cleanup));
}

OnSignal::~OnSignal() {
  const auto lock = defer_signals();
  cleanups().entries.erase(entry_);
}

std::unique_lock<std::recursive_mutex> defer_signals() {
  std::unique_lock lock(cleanups().mutex);
  if (arrived != 0) clean_up_and_die();
  return lock;
}

}  // namespace wring
