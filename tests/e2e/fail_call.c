// Preloaded by faults.test. Makes wring's FAIL_AT-th call of the function FAIL_CALL fail with EIO, and then
// creates the file FAIL_MARK. FAIL_CALL=tmpfile instead plays a file system that has no unnamed files.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool is_chosen(const char* call) {
  const char* chosen = getenv("FAIL_CALL");
  return chosen != NULL && strcmp(chosen, call) == 0 && strcmp(program_invocation_short_name, "wring") == 0;
}

static bool fails(const char* call) {
  static atomic_long calls;
  const char* turn = getenv("FAIL_AT");
  if (!is_chosen(call) || turn == NULL || ++calls != atol(turn)) return false;
  close(openat(AT_FDCWD, getenv("FAIL_MARK"), O_WRONLY | O_CREAT, 0666));
  errno = EIO;
  return true;
}

// Not messages, nor the kernel's files about limits.
static bool carries_data(int descriptor) {
  struct statfs status;
  return descriptor != STDERR_FILENO && fstatfs(descriptor, &status) == 0 &&
         status.f_type != PROC_SUPER_MAGIC && status.f_type != CGROUP_SUPER_MAGIC &&
         status.f_type != CGROUP2_SUPER_MAGIC;
}

ssize_t read(int descriptor, void* out, size_t size) {
  return carries_data(descriptor) && fails("read") ? -1 : syscall(SYS_read, descriptor, out, size);
}

ssize_t write(int descriptor, const void* bytes, size_t size) {
  return carries_data(descriptor) && fails("write") ? -1 : syscall(SYS_write, descriptor, bytes, size);
}

ssize_t pread(int descriptor, void* out, size_t size, off_t offset) {
  return fails("pread") ? -1 : syscall(SYS_pread64, descriptor, out, size, offset);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  return fails("pwrite") ? -1 : syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}

int fsync(int descriptor) { return fails("fsync") ? -1 : (int)syscall(SYS_fsync, descriptor); }

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  return fails("linkat") ? -1 : (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int rename(const char* from, const char* to) {
  return fails("rename") ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int open(const char* path, int flags, ...) {
  const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  if (is_unnamed && is_chosen("tmpfile")) {
    errno = EOPNOTSUPP;
    return -1;
  }
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 || is_unnamed ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}
