package dev.curia.diskpaxos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.table.Grant;
import dev.curia.diskpaxos.table.LockTable;
import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * An immutable description of a named lock. It is not reentrant, and waiters are not queued.
 *
 * <p>Acquiring throws {@link NoMajorityException} when the disks fail for the store's whole
 * timeout. A call that throws may leave the lock taken by nobody for one TTL. Closing the store
 * ends every wait with {@link IllegalStateException}.
 */
public final class Lock {
  private static final Duration DEFAULT_TTL = Duration.ofSeconds(10);

  private static final Duration MIN_TTL = Duration.ofMillis(500);
  private static final Duration MAX_TTL = Duration.ofDays(1);

  private final Leases leases;
  private final Bytes name;
  private final Duration ttl;
  private final Bytes holder;
  private final Consumer<Holder> onWait;

  Lock(Leases leases, Bytes name) {
    this(leases, name, DEFAULT_TTL, Holder.encode(""), _ -> {});
  }

  private Lock(Leases leases, Bytes name, Duration ttl, Bytes holder, Consumer<Holder> onWait) {
    this.leases = leases;
    this.name = name;
    this.ttl = ttl;
    this.holder = holder;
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
    return new Lock(leases, name, newTtl, holder, onWait);
  }

  /**
   * Returns this lock with a line of up to 200 bytes, such as an address, that everyone sees as
   * {@link Holder#value} while it is held.
   */
  public Lock withValue(String value) {
    return new Lock(leases, name, ttl, Holder.encode(Registers.line("a value", value)), onWait);
  }

  /**
   * Returns this lock with a listener, which the acquiring thread calls for each holder it waits
   * for. That is the holder of another lock when too many that share a register are held.
   */
  public Lock onWait(Consumer<Holder> listener) {
    return new Lock(leases, name, ttl, holder, listener);
  }

  /** Waits until the lock is granted. */
  public Lease acquire() throws IOException, InterruptedException {
    return tryAcquire(Duration.ofNanos(Long.MAX_VALUE)).orElseThrow();
  }

  /**
   * Gives up after {@code wait}. The disks get a second however short that is, and one more if it
   * ends during a write. The time that a holder is silent adds up over the calls that one user
   * makes on one host, so short waits too replace a dead holder in the end.
   */
  public Optional<Lease> tryAcquire(Duration wait) throws IOException, InterruptedException {
    return acquisition().within(Math.max(0, NANOSECONDS.convert(wait)));
  }

  /**
   * Gives up once the holder renews or releases the lock, which a live one does within a second. A
   * dead one is outwaited. So of several callers that meet, only one gets the lock.
   */
  public Optional<Lease> acquireUnlessInUse() throws IOException, InterruptedException {
    return acquisition().unlessInUse();
  }

  private Acquisition acquisition() {
    return new Acquisition(leases, name, holder, (int) ttl.toMillis(), onWait);
  }

  /** Returns who holds the lock. A dead holder counts until it has been seen silent for its TTL. */
  public Optional<Holder> holder() throws IOException, InterruptedException {
    int register = Registers.ofLock(name);
    LockTable table =
        LockTable.of(
            leases.quorum.update(register, Change.READ, false, leases.quorum.deadline()).value());
    List<Grant> expired = leases.expired(register, table);
    return Optional.ofNullable(table.find(name))
        .filter(grant -> !expired.contains(grant))
        .map(Holder::of);
  }

  /**
   * Gives the listener the {@link #holder} now, and then each other one, on the calling thread. It
   * looks five times a second, so it can miss a brief holder. It returns when the store is closed.
   */
  public void follow(Consumer<Optional<Holder>> listener) throws IOException, InterruptedException {
    long toldToken = -1;
    while (true) {
      Optional<Holder> current;
      try {
        current = holder();
      } catch (IllegalStateException closed) {
        return;
      }
      long token = current.map(Holder::token).orElse(0L);
      if (token != toldToken) {
        toldToken = token;
        listener.accept(current);
      }
      NANOSECONDS.sleep(Acquisition.LAST_POLL_NANOS);
    }
  }
}
