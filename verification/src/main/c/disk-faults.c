/*
 * Preloaded into a replica, this makes its disk slow or full while a file of that name exists.
 * The variables SLOW_DISK and FULL_DISK hold the names. The size of the first file is the delay in
 * microseconds.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_on(const char *variable) { return access(getenv(variable), F_OK) == 0; }

int fdatasync(int fd) {
  int (*real)(int) = dlsym(RTLD_NEXT, "fdatasync");
  struct stat slow;
  if (stat(getenv("SLOW_DISK"), &slow) == 0) {
    usleep(slow.st_size);
  }
  return real(fd);
}

/* As on a real disk, the write that fills it is cut short, and the next one fails. */
ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t offset) {
  static int filled;
  ssize_t (*real)(int, const void *, size_t, off64_t) = dlsym(RTLD_NEXT, "pwrite64");
  if (!is_on("FULL_DISK")) {
    return real(fd, bytes, length, offset);
  }
  if (filled++) {
    errno = ENOSPC;
    return -1;
  }
  return real(fd, bytes, (length + 1) / 2, offset);
}
