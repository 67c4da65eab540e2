package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.IdSet;
import dev.curia.replication.caesar.model.Ids;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The durable state. Every change is an {@link Entry}, and the same code applies it live and in
 * replay, so the two cannot drift apart.
 */
final class Ledger {
  final Commands commands;
  final ConflictIndex index;
  final ExecutionOrder order;

  private final Effects effects;
  private final Conditions conditions;
  private long reserved;

  Ledger(int size, Effects effects, Conditions conditions) {
    this.commands = new Commands(size);
    this.index = new ConflictIndex(size);
    this.order = new ExecutionOrder(commands, size);
    this.effects = effects;
    this.conditions = conditions;
  }

  long reserved() {
    return reserved;
  }

  void write(Entry entry) {
    if (entry instanceof Entry.Change change && !commands.isForgotten(change.id())) {
      RecordCheck.check(change, commands.get(change.id()));
    }
    apply(entry, effects.append(entry));
  }

  /** Stores the body if it is new, and tells whether the command now has one. */
  boolean see(Command command, @Nullable Body body) {
    if (command.body == null && body != null) {
      write(new Entry.Seen(command.id, body));
    } else if (body != null) {
      RecordCheck.checkSameBody(command, body);
    }
    return command.body != null;
  }

  void apply(Entry entry, long position) {
    if (entry instanceof Entry.Reserved reservation) {
      reserved = Math.max(reserved, reservation.end());
    } else if (entry instanceof Entry.Change change && !commands.isForgotten(change.id())) {
      Command command = commands.get(change.id());
      command.firstPosition = Math.min(command.firstPosition, position);
      apply(change, command);
    }
  }

  private void apply(Entry.Change change, Command command) {
    switch (change) {
      case Entry.Seen seen -> {
        command.body = seen.body();
        index.add(command);
      }
      case Entry.Voted voted -> {
        command.votedTime = voted.time();
        command.highestTime = Math.max(command.highestTime, voted.time());
      }
      case Entry.Promised promised -> join(command, promised.ballot());
      case Entry.Accepted accepted -> {
        join(command, accepted.ballot());
        command.acceptedBallot = accepted.ballot();
        command.acceptedTime = accepted.time();
        command.highestTime = Math.max(command.highestTime, accepted.time());
      }
      case Entry.Learned learned -> learn(command, learned.decision());
    }
  }

  private static void join(Command command, long ballot) {
    command.promised = Math.max(command.promised, ballot);
    if (command.ballot != null && command.ballot.number < ballot) {
      command.ballot = null;
    }
  }

  private void learn(Command command, Decision decision) {
    command.decision = decision;
    command.decidedAtMicros = conditions.nowMicros();
    command.promised = Math.max(command.promised, decision.ballot());
    if (decision.ballot() == 0) {
      command.permit = command.permit.union(decision.deps());
    }
    commands.noteUsed(decision.deps());
    if (!command.held) {
      settle(command);
    }
  }

  /** Lets a decision take effect. */
  void settle(Command command) {
    command.held = false;
    command.ballot = null;
    command.watch = null;
    command.done = command.decision().isNoop();
    order.settled(command);
  }

  /** The horizon of a checkpoint taken now, just after this barrier has run. */
  Horizon horizonAt(Command barrier) {
    return new Horizon(barrier.id, barrier.time(), doneIds());
  }

  /** Every command that has run, is a NOOP, or is forgotten. */
  IdSet doneIds() {
    Deps prefix = commands.done.toDeps();
    LongStream.Builder extras = LongStream.builder();
    commands.forEachPast(
        prefix,
        command -> {
          if (command.done) {
            extras.add(command.id);
          }
        });
    return new IdSet(prefix, extras.build()).union(commands.horizon().ids());
  }

  /** The position of the first entry about any id outside the set. */
  long firstPositionOutside(IdSet ids) {
    long[] first = {Long.MAX_VALUE};
    commands.forEachPast(
        ids.prefix(),
        command -> {
          if (!ids.contains(command.id)) {
            first[0] = Math.min(first[0], command.firstPosition);
          }
        });
    return first[0];
  }

  /** Replaces the records of a durable checkpoint's ids by the floor. All other records stay. */
  void forget(Horizon horizon) {
    commands.forEachPast(
        commands.done.toDeps(),
        command -> {
          if (horizon.ids().contains(command.id)) {
            command.done = true;
            command.held = false;
            command.ballot = null;
            order.settled(command);
          }
        });
    commands.forget(horizon);
    index.raiseFloor(horizon.time());
    if (horizon.barrier() != Ids.NONE) {
      index.alwaysDependOn(horizon.barrier());
    }
  }
}
