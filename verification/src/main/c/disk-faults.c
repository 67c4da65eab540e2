/*
 * Preloaded into a replica, this gives its disk faults. Each variable names a file, and the fault
 * lasts while that file exists.
 *
 * SLOW_DISK     Its size is the delay of each sync, in microseconds.
 * FULL_DISK     Writes fail.
 * READ_ONLY     A symbolic link. Writes to its target fail.
 * FAILING_SYNC  The next sync fails, and deletes it.
 * DISK_TRACE    It gets a line for each write and sync: the event, inode, offset and length.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_on(const char *variable) { return access(getenv(variable), F_OK) == 0; }

static int fail(int error) {
  errno = error;
  return -1;
}

static int is_read_only(int fd) {
  struct stat target, file;
  return stat(getenv("READ_ONLY"), &target) == 0 && fstat(fd, &file) == 0 &&
         target.st_dev == file.st_dev && target.st_ino == file.st_ino;
}

static void trace(const char *event, int fd, long long offset, long long length) {
  int out = open(getenv("DISK_TRACE"), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (out < 0) {
    return;
  }
  struct stat file;
  if (fstat(fd, &file) == 0) {
    dprintf(out, "%s %lld %lld %lld\n", event, (long long)file.st_ino, offset, length);
  }
  close(out);
}

static int sync_with(const char *function, int fd) {
  int (*real)(int) = dlsym(RTLD_NEXT, function);
  int result = real(fd);
  if (result == 0) {
    trace("synced", fd, 0, 0);
  }
  return result;
}

int fsync(int fd) { return sync_with("fsync", fd); }

int fdatasync(int fd) {
  struct stat slow;
  if (stat(getenv("SLOW_DISK"), &slow) == 0) {
    usleep(slow.st_size);
  }
  if (is_on("FAILING_SYNC") && unlink(getenv("FAILING_SYNC")) == 0) {
    trace("failed", fd, 0, 0);
    return fail(EIO);
  }
  return sync_with("fdatasync", fd);
}

ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t offset) {
  static int filled;
  ssize_t (*real)(int, const void *, size_t, off64_t) = dlsym(RTLD_NEXT, "pwrite64");
  if (is_read_only(fd)) {
    return fail(EROFS);
  }
  /* As on a real disk, the write that fills it is cut short, and the next one fails. */
  if (is_on("FULL_DISK")) {
    if (filled++) {
      return fail(ENOSPC);
    }
    length = (length + 1) / 2;
  }
  ssize_t written = real(fd, bytes, length, offset);
  if (written > 0) {
    trace("wrote", fd, offset, written);
  }
  return written;
}
