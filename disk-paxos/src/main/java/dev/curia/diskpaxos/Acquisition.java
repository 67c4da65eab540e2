package dev.curia.diskpaxos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curia.base.Linux;
import dev.curia.diskpaxos.io.LocalHost;
import dev.curia.diskpaxos.layout.ClockReading;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Proposer.Outcome;
import dev.curia.diskpaxos.synod.Value;
import dev.curia.diskpaxos.table.ExpiryWatch;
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
  private static final long FIRST_POLL_NANOS = 4_000_000;
  private static final long LAST_POLL_NANOS = 200_000_000;
  private static final int MAX_LATE_GRANTS = 5;
  private static final Bytes THIS_PROCESS = Bytes.utf8(LocalHost.describeProcess());

  private final Leases leases;
  private final Grant request;
  private final int register;
  private final Consumer<Holder> onWait;
  private long proposedAtMillis;
  private @Nullable List<Grant> firstObstacles;
  private long announcedGrant;

  Acquisition(Leases leases, Bytes name, int ttlMillis, Consumer<Holder> onWait) {
    this.leases = leases;
    this.request =
        new Grant(name, THIS_PROCESS, SynodCall.RANDOM.nextLong(), 0, ttlMillis, LocalHost.now());
    this.register = Registers.ofLock(name);
    this.onWait = onWait;
  }

  Optional<Lease> run(long waitNanos) throws IOException, InterruptedException {
    Quorum quorum = leases.quorum;
    long start = System.nanoTime();
    long poll = FIRST_POLL_NANOS;
    int lateGrants = 0;
    while (true) {
      Outcome outcome = quorum.update(register, this::propose, false, quorum.deadline());
      LockTable table = LockTable.of(outcome.value());
      if (!outcome.changed()) {
        long left = waitNanos - (System.nanoTime() - start);
        if (holderIsAlive(table) && left <= 0) {
          return Optional.empty();
        }
        long pause = SynodCall.RANDOM.nextLong(poll / 2, poll);
        NANOSECONDS.sleep(left > 0 ? Math.min(left, pause) : pause);
        poll = Math.min(LAST_POLL_NANOS, 2 * poll);
      } else if (Linux.uptimeMillis() - proposedAtMillis < request.ttlMillis() * 2L / 5) {
        Grant grant = Objects.requireNonNull(table.find(request.name()));
        return Optional.of(Lease.start(leases, grant, proposedAtMillis));
      } else if (++lateGrants == MAX_LATE_GRANTS) {
        throw new NoMajorityException("the disks are too slow for this TTL");
      }
    }
  }

  private @Nullable Value propose(Value current) {
    proposedAtMillis = Linux.uptimeMillis();
    LockTable table = LockTable.of(current);
    ExpiryWatch watch = leases.watch(register);
    synchronized (watch) {
      ClockReading now = LocalHost.now();
      watch.saw(table, now.nanos());
      return table.acquire(request, grant -> watch.hasExpired(grant, now.nanos()), now);
    }
  }

  /** Tells the listener who is in the way, and returns whether they have shown signs of life. */
  private boolean holderIsAlive(LockTable table) {
    Grant holder = table.find(request.name());
    List<Grant> obstacles = holder == null ? table.grants() : List.of(holder);
    if (obstacles.stream().noneMatch(grant -> grant.id() == announcedGrant)) {
      announcedGrant = obstacles.get(0).id();
      onWait.accept(Holder.of(obstacles.get(0)));
    }
    if (firstObstacles == null) {
      firstObstacles = obstacles;
    }
    return firstObstacles.stream()
        .noneMatch(first -> obstacles.stream().anyMatch(first::isUnchangedFrom));
  }
}
