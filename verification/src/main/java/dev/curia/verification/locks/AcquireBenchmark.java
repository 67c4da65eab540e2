package dev.curia.verification.locks;

import dev.curia.diskpaxos.DiskStore;
import dev.curia.diskpaxos.Lease;
import dev.curia.diskpaxos.Lock;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;

/** Prints the median milliseconds of an uncontended acquire and release, given the disks. */
public final class AcquireBenchmark {
  private static final int WARM_UP = 2000;
  private static final int SAMPLES = 201;

  /** Back-to-back calls would share a seat, and so leave out the cost of claiming it. */
  private static final long GAP_MILLIS = 10;

  private AcquireBenchmark() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    long[] acquireNanos = new long[SAMPLES];
    long[] releaseNanos = new long[SAMPLES];
    try (DiskStore store = DiskStore.open(DiskStore.split(args[0]))) {
      Lock lock = store.lock("benchmark");
      for (int i = 0; i < WARM_UP; i++) {
        lock.acquire().close();
      }
      for (int i = 0; i < SAMPLES; i++) {
        long start = afterGap();
        Lease lease = lock.acquire();
        acquireNanos[i] = System.nanoTime() - start;
        start = afterGap();
        lease.close();
        releaseNanos[i] = System.nanoTime() - start;
      }
    }
    System.out.printf(Locale.ROOT, "%.2f %.2f%n", median(acquireNanos), median(releaseNanos));
  }

  private static long afterGap() throws InterruptedException {
    Thread.sleep(GAP_MILLIS);
    return System.nanoTime();
  }

  private static double median(long[] nanos) {
    Arrays.sort(nanos);
    return nanos[nanos.length / 2] / 1e6;
  }
}
