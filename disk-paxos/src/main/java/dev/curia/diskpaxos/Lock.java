package dev.curia.diskpaxos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curia.diskpaxos.synod.Bytes;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * An immutable description of a named lock. It is not reentrant, and waiters are not queued.
 *
 * <p>Acquiring throws {@link NoMajorityException} when the disks fail for the store's whole
 * timeout. A call that throws may leave the lock taken by nobody for one TTL.
 */
public final class Lock {
  static final Duration DEFAULT_TTL = Duration.ofSeconds(10);

  private static final Duration MIN_TTL = Duration.ofMillis(500);
  private static final Duration MAX_TTL = Duration.ofDays(1);

  private final Leases leases;
  private final Bytes name;
  private final Duration ttl;
  private final Consumer<Holder> onWait;

  Lock(Leases leases, Bytes name, Duration ttl, Consumer<Holder> onWait) {
    this.leases = leases;
    this.name = name;
    this.ttl = ttl;
    this.onWait = onWait;
  }

  /**
   * Returns this lock with another time to live, from half a second to a day; the default is 10 s.
   * A dead holder is replaced after that long, and a live one must reach the disks within 0.6 of
   * it.
   */
  public Lock withTtl(Duration newTtl) {
    if (newTtl.compareTo(MIN_TTL) < 0 || newTtl.compareTo(MAX_TTL) > 0) {
      throw new IllegalArgumentException("the TTL must be between 0.5 and 86400 seconds");
    }
    return new Lock(leases, name, newTtl, onWait);
  }

  /**
   * Returns this lock with a listener, which the acquiring thread calls for each holder it waits
   * for. That is the holder of another lock when too many that share a register are held.
   */
  public Lock onWait(Consumer<Holder> listener) {
    return new Lock(leases, name, ttl, listener);
  }

  /** Waits until the lock is granted. */
  public Lease acquire() throws IOException, InterruptedException {
    return tryAcquire(Duration.ofNanos(Long.MAX_VALUE)).orElseThrow();
  }

  /**
   * Gives up after {@code wait}, but only on a holder that it has seen renew or change, which can
   * take a fifth of that holder's TTL. A dead holder is outwaited instead, or callers that never
   * wait would never replace it.
   */
  public Optional<Lease> tryAcquire(Duration wait) throws IOException, InterruptedException {
    return new Acquisition(leases, name, (int) ttl.toMillis(), onWait)
        .run(NANOSECONDS.convert(wait));
  }
}
