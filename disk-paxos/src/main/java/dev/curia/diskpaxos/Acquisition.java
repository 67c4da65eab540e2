package dev.curia.diskpaxos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curia.base.Linux;
import dev.curia.diskpaxos.io.LocalHost;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Proposer.Outcome;
import dev.curia.diskpaxos.synod.Value;
import dev.curia.diskpaxos.table.Grant;
import dev.curia.diskpaxos.table.LockTable;
import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One wait for a lock. While it waits it only reads, so killing a waiter costs nothing. */
final class Acquisition {
  static final long LAST_POLL_NANOS = 200_000_000;
  private static final long FIRST_POLL_NANOS = 4_000_000;

  /** What the disks get however short the wait, and to finish a write that it has cut off. */
  private static final long LEAST_PATIENCE_NANOS = 1_000_000_000;

  private static final int MAX_LATE_GRANTS = 5;

  private final Leases leases;
  private final Grant request;
  private final int register;
  private final Consumer<Holder> onWait;
  private boolean yieldsToLiveHolder;
  private long proposedAtMillis;
  private boolean mayHaveWritten;
  private List<Grant> firstObstacles = List.of();
  private long announcedGrant;

  Acquisition(Leases leases, Bytes name, Bytes holder, int ttlMillis, Consumer<Holder> onWait) {
    this.leases = leases;
    this.request =
        new Grant(name, holder, SynodCall.RANDOM.nextLong(), 0, ttlMillis, LocalHost.now());
    this.register = Registers.ofLock(name);
    this.onWait = onWait;
  }

  Optional<Lease> unlessInUse() throws IOException, InterruptedException {
    yieldsToLiveHolder = true;
    return within(Long.MAX_VALUE);
  }

  Optional<Lease> within(long waitNanos) throws IOException, InterruptedException {
    long start = System.nanoTime();
    long poll = FIRST_POLL_NANOS;
    int lateGrants = 0;
    while (true) {
      Outcome outcome =
          attempt(Math.max(waitNanos, LEAST_PATIENCE_NANOS) - (System.nanoTime() - start));
      if (outcome == null) {
        break;
      }
      LockTable table = LockTable.of(outcome.value());
      if (!outcome.changed()) {
        note(table);
        if (yieldsToLiveHolder && showsLife(table)) {
          return Optional.empty();
        }
        long left = waitNanos - (System.nanoTime() - start);
        long pause = SynodCall.RANDOM.nextLong(poll / 2, poll);
        NANOSECONDS.sleep(Math.min(left, pause));
        if (left <= pause) {
          break;
        }
        poll = Math.min(LAST_POLL_NANOS, 2 * poll);
      } else if (Linux.uptimeMillis() - proposedAtMillis < request.ttlMillis() * 2L / 5) {
        Grant grant = Objects.requireNonNull(table.find(request.name()));
        return Optional.of(Lease.start(leases, grant, proposedAtMillis));
      } else if (++lateGrants == MAX_LATE_GRANTS) {
        throw new NoMajorityException("the disks are too slow for this TTL");
      }
    }
    leases.saveWatch(register);
    return Optional.empty();
  }

  /** Gives null if the wait ends first, and the lock has been seen to be held. */
  private @Nullable Outcome attempt(long leftNanos) throws IOException, InterruptedException {
    if (leftNanos >= leases.quorum.timeoutNanos()) {
      return update(leases.quorum.timeoutNanos());
    }
    try {
      return update(leftNanos);
    } catch (NoMajorityException cutOff) {
      // A grant that is left half written would keep everyone out for a TTL.
      if (mayHaveWritten) {
        return update(LEAST_PATIENCE_NANOS);
      } else if (firstObstacles.isEmpty()) {
        throw cutOff;
      }
      return null;
    }
  }

  private Outcome update(long patienceNanos) throws IOException, InterruptedException {
    return leases.quorum.update(register, this::propose, false, System.nanoTime() + patienceNanos);
  }

  private @Nullable Value propose(Value current) {
    proposedAtMillis = Linux.uptimeMillis();
    LockTable table = LockTable.of(current);
    // A later version may already hold this very request, decided by another process.
    boolean isGranted = table.grants().stream().anyMatch(grant -> grant.id() == request.id());
    if (!isGranted) {
      Grant holder = table.find(request.name());
      if (firstObstacles.isEmpty() && holder != null) {
        firstObstacles = List.of(holder);
      }
      if (yieldsToLiveHolder && wasHeld() && showsLife(table)) {
        mayHaveWritten = false;
        return null;
      }
    }
    Value next = table.acquire(request, leases.expired(register, table)::contains, LocalHost.now());
    mayHaveWritten = next != null;
    return next;
  }

  private boolean wasHeld() {
    return !firstObstacles.isEmpty() && firstObstacles.getFirst().name().equals(request.name());
  }

  /** Tells the listener who is in the way: the holder, or else those who fill the register. */
  private void note(LockTable table) {
    Grant holder = table.find(request.name());
    List<Grant> obstacles =
        holder != null ? List.of(holder) : wasHeld() ? firstObstacles : table.grants();
    if (obstacles.stream().noneMatch(grant -> grant.id() == announcedGrant)) {
      announcedGrant = obstacles.getFirst().id();
      onWait.accept(Holder.of(obstacles.getFirst()));
    }
    if (firstObstacles.isEmpty() || (holder != null && !wasHeld())) {
      firstObstacles = obstacles;
    }
  }

  /** Whether all that were first in the way have since renewed, released or been replaced. */
  private boolean showsLife(LockTable table) {
    return firstObstacles.stream().noneMatch(table::hasUnchanged);
  }
}
