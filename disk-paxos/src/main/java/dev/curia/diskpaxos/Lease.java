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
import org.jspecify.annotations.Nullable;

/**
 * A held lock, which renews itself until it is closed or lost.
 *
 * <p>With a TTL of T, it renews every T/5 and ends 0.8 T after the last successful renewal began.
 * Nobody else can have the lock until T after that beginning.
 */
public final class Lease implements AutoCloseable {
  private final Leases leases;
  private final Grant grant;
  private final int register;
  private final CompletableFuture<String> lost = new CompletableFuture<>();
  private long endMillis;
  private boolean ended;
  private @Nullable Future<?> nextRenewal;

  private Lease(Leases leases, Grant grant) {
    this.leases = leases;
    this.grant = grant;
    this.register = Registers.ofLock(grant.name());
  }

  static Lease start(Leases leases, Grant grant, long beganMillis) {
    Lease lease = new Lease(leases, grant);
    leases.opened(lease);
    lease.extend(beganMillis);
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

  /** Completes with the reason if the lease ends before it is closed. */
  public CompletableFuture<String> lost() {
    return lost.copy();
  }

  /** Releases the lock. If the disks cannot be reached, it expires instead. */
  @Override
  public void close() {
    long patience = Math.min(leases.quorum.timeoutNanos(), remaining().toNanos());
    if (!end()) {
      return;
    }
    boolean interrupted = Thread.interrupted();
    try {
      Change release = current -> LockTable.of(current).release(grant);
      leases.quorum.update(register, release, true, System.nanoTime() + patience);
    } catch (NoMajorityException expected) {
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
    extend(beganMillis);
    return true;
  }

  private synchronized void extend(long beganMillis) {
    endMillis = beganMillis + grant.ttlMillis() * 4L / 5;
    nextRenewal =
        leases.schedule(this::renew, beganMillis + grant.ttlMillis() / 5 - Linux.uptimeMillis());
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
