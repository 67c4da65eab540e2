package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Casts this replica's one vote on each command of the others.
 *
 * <p>A command may keep a timestamp below a conflicting one only if every decision of that one will
 * wait for it.
 */
final class Voter {
  private final Ledger ledger;
  private final Effects effects;
  private final Conditions conditions;
  private final Timing timing;

  private final Queue<Deferred> held =
      new PriorityQueue<>(Comparator.comparingLong(Deferred::untilMicros));
  private final List<Deferred> waiting = new ArrayList<>();
  private boolean started;

  private record Deferred(Command command, long untilMicros) {}

  Voter(Ledger ledger, Effects effects, Conditions conditions, Timing timing) {
    this.ledger = ledger;
    this.effects = effects;
    this.conditions = conditions;
    this.timing = timing;
  }

  /** Votes are put off until this call. */
  void start() {
    started = true;
  }

  /** Action Vote. */
  void onPropose(Command command, Message.Propose propose) {
    ledger.see(command, propose.body());
    command.permit = command.permit.union(propose.deps());
    long early = timing.isWan() ? propose.body().t0() - conditions.clusterMicros() : 0;
    // After clocks were set back, timestamps stay far ahead of them, and no hold could reach one.
    long holdMicros =
        early > 2 * timing.maxHoldMicros() ? 0 : Math.min(early, timing.maxHoldMicros());
    if (holdMicros > 0 || !started) {
      effects.reached(Branch.VOTE_HELD);

      held.add(new Deferred(command, conditions.nowMicros() + holdMicros));
    } else {
      voteOrWait(command);
    }
  }

  /** Casts the votes whose hold is over, and those whose wait has paid off or run out. */
  void tick() {
    long now = conditions.nowMicros();
    if (!waiting.isEmpty()) {
      waiting.sort(Comparator.comparingLong(deferred -> deferred.command().body().t0()));
      waiting.removeIf(deferred -> tryVote(deferred.command(), now < deferred.untilMicros()));
    }
    while (started && !held.isEmpty() && held.element().untilMicros() <= now) {
      voteOrWait(held.remove().command());
    }
  }

  long nextWakeMicros() {
    return started && !held.isEmpty() ? held.element().untilMicros() : Long.MAX_VALUE;
  }

  private void voteOrWait(Command command) {
    if (!tryVote(command, timing.waitMicros() > 0)) {
      effects.reached(Branch.VOTE_WAITED);
      waiting.add(new Deferred(command, conditions.nowMicros() + timing.waitMicros()));
    }
  }

  /** Tells whether the command needs nothing more from this voter. */
  private boolean tryVote(Command command, boolean mayWait) {
    if (!isOpen(command)) {
      return true;
    }
    long t0 = command.body().t0();
    List<Command> higher = ledger.index.higherThan(command);
    long top = ledger.index.floorTime();
    boolean blocked = top >= t0;
    boolean cannotBePermitted = blocked;
    for (Command other : higher) {
      top = Math.max(top, other.height());
      if (!permits(other, command) && !canAbsorb(other)) {
        blocked = true;
        cannotBePermitted |= !mayYetPermit(other);
      }
    }
    if (!blocked) {
      higher.forEach(other -> slipUnder(other, command));
      cast(command, t0);
    } else if (cannotBePermitted || !mayWait) {
      effects.reached(Branch.REJECTED);
      cast(command, top + 1);
    } else {
      return false;
    }
    return true;
  }

  private static boolean isOpen(Command command) {
    return command.votedTime == Times.NONE
        && command.promised == 0
        && command.acceptedTime == Times.NONE
        && command.decision == null
        && !command.done;
  }

  /** A later ballot gathers its deps anew, and may already have had ours without the command. */
  private static boolean permits(Command higher, Command command) {
    return higher.promised == 0 && higher.permit.contains(command.id);
  }

  /** Whether this replica is still collecting the deps of its own command's first ballot. */
  private static boolean canAbsorb(Command higher) {
    return higher.ballot != null && higher.promised == 0 && higher.decision == null;
  }

  private boolean mayYetPermit(Command higher) {
    return higher.decision == null
        && higher.promised == 0
        && !conditions.suspected(Ids.proposer(higher.id));
  }

  private void slipUnder(Command higher, Command command) {
    if (permits(higher, command)) {
      effects.reached(Branch.PERMITTED);
    } else if (higher.ballot != null) {
      effects.reached(Branch.ABSORBED);
      higher.ballot.deps = higher.ballot.deps.with(command.id);
    }
  }

  private void cast(Command command, long time) {
    ledger.write(new Entry.Voted(command.id, time));
    effects.sendAfterSync(
        Ids.proposer(command.id),
        new Message.Vote(command.id, time, ledger.index.localDeps(command, time)));
  }
}
