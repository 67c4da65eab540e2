/*
 * Preloaded into a replica, this moves its wall clock and leaves the monotonic one alone. The file
 * that CLOCK_OFFSET names holds the seconds to add, as a native 64-bit integer. It is mapped, so a
 * change shows at once and reading the clock stays cheap.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const volatile int64_t *offset_seconds;

__attribute__((constructor)) static void map_offset(void) {
  int fd = open(getenv("CLOCK_OFFSET"), O_RDONLY);
  if (fd < 0) {
    return;
  }
  offset_seconds = mmap(NULL, sizeof *offset_seconds, PROT_READ, MAP_SHARED, fd, 0);
  if (offset_seconds == MAP_FAILED) {
    abort();
  }
  close(fd);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
  static int (*real)(clockid_t, struct timespec *);
  if (!real) {
    real = dlsym(RTLD_NEXT, "clock_gettime");
  }
  int result = real(clock, now);
  if (result == 0 && offset_seconds && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)) {
    now->tv_sec += *offset_seconds;
  }
  return result;
}
