package dev.curia.diskpaxos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curia.diskpaxos.io.Lane;
import dev.curia.diskpaxos.io.Lane.Result;
import dev.curia.diskpaxos.io.Lane.Vote;
import dev.curia.diskpaxos.io.Lanes;
import dev.curia.diskpaxos.layout.Header;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.synod.Value;
import dev.curia.diskpaxos.table.Grant;
import dev.curia.diskpaxos.table.LockTable;
import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Reads every register of every disk, to say which disks vote and who holds what. */
final class Inspection {
  /** Time for a holder to begin a renewal, and for slow disks to take it. */
  private static final long WATCH_NANOS = MILLISECONDS.toNanos(Lease.MAX_RENEWAL_GAP_MILLIS + 1250);

  /** What has been found of one disk. */
  private static final class Findings {
    final Lane lane;
    String problem = "";
    boolean readable;
    int lostVotes;
    int takenSeats;

    Findings(Lane lane) {
      this.lane = lane;
    }

    void loseVote(String reason) {
      problem = reason;
      lostVotes++;
    }

    StoreStatus.Disk report() {
      boolean partly = readable && lostVotes > 0 && lostVotes < Registers.COUNT;
      String extent = partly ? " in " + lostVotes + " of " + Registers.COUNT + " registers" : "";
      Optional<String> words = problem.isEmpty() ? Optional.empty() : Optional.of(problem + extent);
      return new StoreStatus.Disk(lane.location(), words, takenSeats);
    }
  }

  private final Lanes lanes;
  private final long timeoutNanos;
  private final List<Findings> disks;
  private final List<Grant> grants = new ArrayList<>();

  Inspection(Lanes lanes, long timeoutNanos) {
    this.lanes = lanes;
    this.timeoutNanos = timeoutNanos;
    this.disks = lanes.all().stream().map(Findings::new).toList();
  }

  StoreStatus run() throws IOException, InterruptedException {
    List<Result<Header>> headers = lanes.ask(Lane::header, System.nanoTime() + timeoutNanos);
    UUID store = Quorum.majority(headers);
    if (store == null && Quorum.refusal(lanes, headers) instanceof WrongStoreException wrong) {
      throw wrong;
    }
    for (int i = 0; i < disks.size(); i++) {
      disks.get(i).problem = headers.get(i).problem();
      disks.get(i).readable = headers.get(i).value() != null;
    }
    List<Header> present = Quorum.present(headers);
    boolean available = !present.isEmpty();
    List<Grant> silent = List.of();
    if (available) {
      Quorum quorum =
          new Quorum(lanes, store == null ? present.get(0).store() : store, timeoutNanos);
      for (int register = 0; register < Registers.COUNT; register++) {
        available &= inspect(quorum, register);
      }
      silent = watch(quorum);
    }

    return new StoreStatus(
        Optional.ofNullable(store),
        available,
        disks.stream().map(Findings::report).toList(),
        holders(grants),
        holders(silent));
  }

  private static List<Holder> holders(List<Grant> grants) {
    return grants.stream().map(Holder::of).sorted(Comparator.comparing(Holder::lock)).toList();
  }

  /** Returns the grants that stay as they were. */
  private List<Grant> watch(Quorum quorum) throws InterruptedException {
    List<Grant> silent = new ArrayList<>(grants);
    long start = System.nanoTime();
    for (boolean isLast = false; !isLast && !silent.isEmpty(); ) {
      NANOSECONDS.sleep(Acquisition.LAST_POLL_NANOS);
      isLast = System.nanoTime() - start >= WATCH_NANOS;
      for (int register :
          silent.stream().map(it -> Registers.ofLock(it.name())).distinct().toList()) {
        try {
          LockTable table = LockTable.of(quorum.update(register, Change.READ).value());
          silent.removeIf(it -> Registers.ofLock(it.name()) == register && !table.hasUnchanged(it));
        } catch (NoMajorityException lostMeanwhile) {
          return silent;
        }
      }
    }
    return silent;
  }

  /** Returns whether the register has a majority. */
  private boolean inspect(Quorum quorum, int register) throws InterruptedException {
    List<Findings> asked = disks.stream().filter(disk -> disk.readable).toList();
    List<Result<Vote>> votes =
        new Lanes(asked.stream().map(disk -> disk.lane).toList())
            .ask(lane -> lane.vote(quorum.store(), register, null, true), quorum.deadline());
    Block join = Block.NONE;
    for (Result<Vote> result : votes) {
      join = result.value() == null ? join : join.join(result.value().join());
    }
    Map<Long, Lane> voters = new HashMap<>();
    for (int i = 0; i < asked.size(); i++) {
      count(asked.get(i), votes.get(i), join.base(), voters);
    }
    if (!join.base().isMajority(voters.keySet())) {
      return false;
    }
    try {
      if (register < Registers.FOR_LOCKS) {
        Value current =
            join.bal().isNone() ? join.base() : quorum.update(register, Change.READ).value();
        grants.addAll(LockTable.of(current).grants());
      }
      return true;
    } catch (NoMajorityException e) {
      return false;
    }
  }

  private static void count(
      Findings disk, Result<Vote> result, Value base, Map<Long, Lane> voters) {
    Vote vote = result.value();
    if (vote == null) {
      disk.loseVote(result.problem());
      disk.readable = !result.problem().equals(Lanes.NO_ANSWER);
      return;
    }
    disk.takenSeats = Math.max(disk.takenSeats, vote.takenSeats());
    Lane original = voters.putIfAbsent(vote.disk(), disk.lane);
    if (original != null) {
      disk.loseVote("a duplicate of " + original.location());
    } else if (!base.disks().contains(vote.disk())) {
      disk.loseVote("replaced, or not yet repaired");
    }
  }
}
