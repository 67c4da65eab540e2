package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Runs ballot 0 of this replica's own commands.
 *
 * <p>A proposal leaves before it is on disk, so a crash can lose it. Its seq is therefore reserved
 * on disk beforehand, and never used again.
 */
final class Proposer {
  private static final long UNANIMITY_BACKOFF_MICROS = 20_000;

  private final Quorums quorums;
  private final Ledger ledger;
  private final AcceptRounds rounds;
  private final Effects effects;
  private final Conditions conditions;
  private final Timing timing;
  private final int block;

  private long firstSeq;
  private long nextSeq;
  private long syncedReservation;

  private final Queue<UnanimityWait> waits = new ArrayDeque<>();
  private long waitAgainMicros;

  /** A held decision that waits for the last vote before it spends a sync. */
  private record UnanimityWait(Command command, long untilMicros) {}

  Proposer(
      Quorums quorums,
      Ledger ledger,
      AcceptRounds rounds,
      Effects effects,
      Conditions conditions,
      Timing timing,
      int block) {
    this.quorums = quorums;
    this.ledger = ledger;
    this.rounds = rounds;
    this.effects = effects;
    this.conditions = conditions;
    this.timing = timing;
    this.block = block;
  }

  /** Action Restart. Any reserved seq may be a proposal that others voted for and we forgot. */
  void start() {
    firstSeq = ledger.reserved();
    nextSeq = firstSeq;
    if (firstSeq > 0) {
      long lastLost = Ids.of(quorums.self(), firstSeq - 1);
      ledger.commands.noteUsed(lastLost);
      ledger.index.alwaysDependOn(lastLost);
    }
    reserve();
  }

  /** Whether the id is this replica's from before its restart, so that nobody is running it. */
  boolean isOrphan(long id) {
    return Ids.proposer(id) == quorums.self() && Ids.seq(id) < firstSeq;
  }

  /** Whether the first reservation is on disk, and every orphan is decided. */
  boolean hasRecovered() {
    return syncedReservation > firstSeq && ledger.commands.settled.end(quorums.self()) >= firstSeq;
  }

  boolean hasSeq() {
    return nextSeq < syncedReservation;
  }

  /** Action Propose. */
  long propose(Footprint footprint, Body.Payload payload, long earliest) {
    Command command = ledger.commands.get(Ids.of(quorums.self(), nextSeq++));
    if (ledger.reserved() - nextSeq <= block / 2) {
      reserve();
    }
    long lead =
        timing.isWan() ? timing.leadMicros(ledger.index.isContended(footprint, quorums.self())) : 0;
    long t0 =
        ledger.index.timeAbove(footprint, Math.max(earliest, conditions.clusterMicros() + lead));
    Body body = new Body(t0, footprint, payload);
    ledger.see(command, body);
    ledger.write(new Entry.Voted(command.id, t0));
    Ballot ballot = new Ballot(0);
    ballot.deps = ledger.index.localDeps(command, t0);
    command.ballot = ballot;
    command.permit = ballot.deps;
    quorums.sendToOthers(effects, new Message.Propose(command.id, body, ballot.deps));
    effects.sendAfterSync(quorums.self(), new Message.Vote(command.id, t0, ballot.deps));
    return command.id;
  }

  void onVote(int from, Message.Vote vote) {
    Command command = ledger.commands.find(vote.id());
    Ballot ballot = command == null ? null : command.ballot;
    if (command == null || ballot == null || ballot.number != 0) {
      return;
    }
    long t0 = command.body().t0();
    if (ballot.hasOffered() && ballot.offeredTime != t0) {
      // The retry may be chosen, so t0 must never be decided.
      return;
    }
    ballot.voters |= 1 << from;
    ballot.pendingVoters |= vote.time() == t0 ? 1 << from : 0;
    ballot.highestVote = Math.max(ballot.highestVote, vote.time());
    ballot.deps = ballot.deps.union(vote.deps());
    if ((ballot.voters & 1 << quorums.self()) != 0) {
      advance(command, ballot, t0);
    }
  }

  /** Actions DecideFast and Retry. */
  private void advance(Command command, Ballot ballot, long t0) {
    int pending = Integer.bitCount(ballot.pendingVoters);
    if (pending >= quorums.fast()) {
      boolean unanimous = pending == quorums.size();
      if (command.decision == null) {
        // If we crashed now and forgot, a recovery that missed our voters could choose NOOP.
        command.held = true;
        ledger.write(new Entry.Learned(command.id, new Decision(0, t0, ballot.deps)));
        if (!unanimous) {
          awaitLastVote(command, ballot);
        }
      }
      if (unanimous) {
        release(command, Branch.UNANIMOUS);
      }
    } else if (!ballot.hasOffered() && quorums.isMajority(ballot.voters)) {
      rounds.offer(command, ballot, pending >= quorums.majority() ? t0 : ballot.highestVote);
    }
  }

  /**
   * The last vote usually comes sooner than a sync would end, and that sync would hold up the next
   * command's. When it comes late, the next decisions do not wait for it.
   */
  private void awaitLastVote(Command command, Ballot ballot) {
    long now = conditions.nowMicros();
    if (now >= waitAgainMicros
        && timing.lastVoteWaitMicros() > 0
        && ballot.voters == ballot.pendingVoters) {
      waits.add(new UnanimityWait(command, now + timing.lastVoteWaitMicros()));
    } else {
      releaseBySync(command);
    }
  }

  /** Starts the sync for each held decision whose last vote is a reject, or is late. */
  void tick() {
    long now = conditions.nowMicros();
    for (UnanimityWait wait = waits.peek(); wait != null; wait = waits.peek()) {
      Ballot ballot = wait.command().ballot;
      if (now >= wait.untilMicros()) {
        waitAgainMicros = now + UNANIMITY_BACKOFF_MICROS;
      } else if (ballot != null && ballot.voters == ballot.pendingVoters) {
        return;
      }
      waits.remove();
      if (wait.command().held) {
        releaseBySync(wait.command());
      }
    }
  }

  long nextWakeMicros() {
    return waits.isEmpty() ? Long.MAX_VALUE : waits.element().untilMicros();
  }

  private void releaseBySync(Command command) {
    effects.afterSync(() -> release(command, Branch.RELEASED_BY_SYNC));
  }

  /** Action Release, or the sync that DecideFast waits for. */
  private void release(Command command, Branch cause) {
    if (command.held) {
      effects.reached(cause);
      effects.reached(Branch.FAST);
      ledger.settle(command);
      quorums.sendToOthers(effects, new Message.Stable(command.id, command.decision(), null));
      effects.decided(command.id, command.decision(), Branch.FAST);
    }
  }

  private void reserve() {
    long end = nextSeq + block;
    ledger.write(new Entry.Reserved(end));
    effects.afterSync(() -> syncedReservation = end);
  }
}
