// Preloaded by the pipe strategy: makes wring's input files look and behave like FIFOs under their own
// names, so that messages stay the same. Other programs, and wring's other files, are left alone.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char** arguments;  // Null unless this process is wring.

__attribute__((constructor)) static void remember_arguments(int count, char** values) {
  if (strcmp(program_invocation_short_name, "wring") == 0 && count > 1 && strcmp(values[1], "jobs") != 0) {
    arguments = values;
  }
}

static bool takes_a_path(const char* flag) {
  return strcmp(flag, "-f") == 0 || strcmp(flag, "-o") == 0 || strcmp(flag, "--stats-json") == 0;
}

// An input is a regular file that is an argument or follows `read`. One that is named twice stays a file,
// because it may be read twice or replaced.
static bool is_input(const char* path) {
  if (arguments == NULL || *path == 0) return false;
  const size_t length = strlen(path);
  const size_t read_length = strlen("read \"");
  int mentions = 0;
  bool input = false;
  for (char** argument = arguments + 1; *argument != NULL; ++argument) {
    for (const char* at = *argument; (at = strstr(at, path)) != NULL; at += length) {
      const size_t offset = at - *argument;
      ++mentions;
      input = (offset == 0 && at[length] == 0 && !takes_a_path(argument[-1])) ||
              (offset >= read_length && strncmp(at - read_length, "read \"", read_length) == 0);
    }
  }
  struct stat status;
  return input && mentions == 1 && fstatat(AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode);
}

struct Feed {
  int file;
  int pipe;
};

// The pieces grow from one byte, to split magic numbers, byte-order marks and headers between reads.
static void* feed_pipe(void* pointer) {
  struct Feed* feed = pointer;
  char piece[1 << 16];
  for (size_t size = 1;; size = size * 3 < sizeof piece ? size * 3 : sizeof piece) {
    const ssize_t got = read(feed->file, piece, size);
    if (got <= 0 || write(feed->pipe, piece, got) != got) break;
    if (size < 100) usleep(200);
  }
  close(feed->file);
  close(feed->pipe);
  free(feed);
  return NULL;
}

static int open_as_pipe(const char* path, int flags) {
  const int file = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  int ends[2];
  if (file < 0 || pipe2(ends, O_CLOEXEC) != 0) return -1;
  fcntl(ends[0], F_SETFL, flags & O_NONBLOCK);
  struct Feed* feed = malloc(sizeof *feed);
  *feed = (struct Feed){file, ends[1]};

  // The thread must take none of wring's signals, nor die of SIGPIPE.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  if (pthread_create(&thread, NULL, feed_pipe, feed) != 0) abort();
  pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return ends[0];
}

int open(const char* path, int flags, ...) {
  if ((flags & O_ACCMODE) == O_RDONLY && is_input(path)) return open_as_pipe(path, flags);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}

int stat(const char* path, struct stat* status) {
  const int result = fstatat(AT_FDCWD, path, status, 0);
  if (result == 0 && is_input(path)) {
    status->st_mode = (status->st_mode & ~S_IFMT) | S_IFIFO;
    status->st_size = 0;
  }
  return result;
}
