package dev.curia.diskpaxos;

import dev.curia.base.Linux;
import dev.curia.diskpaxos.io.LocalHost;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.table.Grant;
import dev.curia.diskpaxos.table.LockTable;
import dev.curia.diskpaxos.table.Registers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A held lock, which renews itself until it is closed or lost.
 *
 * <p>With a TTL of T, it renews every T/5, or every 0.75 s if that is sooner, and ends 0.8 T after
 * the last successful renewal began. Nobody else can have the lock until T after that beginning.
 */
public final class Lease implements AutoCloseable {
  /** Whatever the TTL, others can tell this soon that a holder lives. */
  static final long MAX_RENEWAL_GAP_MILLIS = 750;

  private final Leases leases;
  private final Grant grant;
  private final int register;
  private final CompletableFuture<String> lost = new CompletableFuture<>();
  private long endMillis;
  private boolean ended;
  private @Nullable Future<?> nextRenewal;

  private Lease(Leases leases, Grant grant, long beganMillis) {
    this.leases = leases;
    this.grant = grant;
    this.register = Registers.ofLock(grant.name());
    this.endMillis = endAfter(beganMillis);
  }

  static Lease start(Leases leases, Grant grant, long beganMillis) {
    Lease lease = new Lease(leases, grant, beganMillis);
    leases.opened(lease);
    if (!lease.extendIfHeld(beganMillis)) {
      lease.lose("it was not granted in time");
    }
    return lease;
  }

  /**
   * Returns the fencing token, which is higher for each grant of a name. A holder can be paused at
   * any moment, so whatever the lock protects should refuse a token below one that it has seen.
   */
  public long token() {
    return grant.token();
  }

  /** Returns how long the lock is surely ours, even if no renewal succeeds; zero once it is not. */
  public synchronized Duration remaining() {
    return Duration.ofMillis(ended ? 0 : Math.max(0, endMillis - Linux.uptimeMillis()));
  }

  /** Returns whether the lock is still ours. Once false, it stays so. */
  public boolean isHeld() {
    return !remaining().isZero();
  }

  /**
   * Completes with the reason when the lease is lost, or its store is closed. Closing the lease
   * itself makes it fail.
   */
  public CompletableFuture<String> lost() {
    return lost.copy();
  }

  /** Releases the lock. If the disks cannot be reached, it expires instead. */
  @Override
  public void close() {
    release(waiters -> waiters.cancel(false));
  }

  /** Those that wait for the loss hear of it before anyone else can have the lock. */
  void release(Consumer<CompletableFuture<String>> tell) {
    long patience = Math.min(leases.quorum.timeoutNanos(), remaining().toNanos());
    if (!end()) {
      return;
    }
    tell.accept(lost);
    boolean interrupted = Thread.interrupted();
    try {
      Change release = current -> LockTable.of(current).release(grant);
      leases.quorum.update(register, release, true, System.nanoTime() + patience);
    } catch (NoMajorityException | IllegalStateException expected) {
      // Nothing renews the grant any more, so a waiter will replace it.
    } catch (InterruptedException e) {
      interrupted = true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void renew() {
    AtomicLong beganMillis = new AtomicLong();
    Change renewal =
        current -> {
          beganMillis.set(Linux.uptimeMillis());
          return isHeld() ? LockTable.of(current).renew(grant, LocalHost.now()) : null;
        };
    try {
      long deadline = System.nanoTime() + remaining().toNanos();
      boolean renewed =
          isHeld() && leases.quorum.update(register, renewal, true, deadline).changed();
      if (!renewed || !extendIfHeld(beganMillis.get())) {
        lose(isHeld() ? "another process took the lock" : "it was not renewed in time");
      }
    } catch (NoMajorityException | InterruptedException | RuntimeException e) {
      lose(String.valueOf(e.getMessage()));
    }
  }

  private synchronized boolean extendIfHeld(long beganMillis) {
    if (!isHeld()) {
      return false;
    }
    endMillis = endAfter(beganMillis);
    long gapMillis = Math.min(MAX_RENEWAL_GAP_MILLIS, grant.ttlMillis() / 5);
    nextRenewal = leases.schedule(this::renew, beganMillis + gapMillis - Linux.uptimeMillis());
    return true;
  }

  private long endAfter(long beganMillis) {
    return beganMillis + grant.ttlMillis() * 4L / 5;
  }

  private void lose(String reason) {
    if (end()) {
      lost.complete(reason);
    }
  }

  /** Returns whether this call was the one that ended the lease. */
  private synchronized boolean end() {
    if (ended) {
      return false;
    }
    ended = true;
    if (nextRenewal != null) {
      nextRenewal.cancel(false);
    }
    leases.ended(this);
    return true;
  }
}
