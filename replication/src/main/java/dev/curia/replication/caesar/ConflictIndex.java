package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Answers what a command conflicts with, in time that follows the batches in flight.
 *
 * <p>Every seen command is either in the recent list or folded into the floor, which stands for a
 * command that conflicts with everything and permits nothing. Deps that are too large are safe.
 */
final class ConflictIndex {
  private final List<Command> recent = new ArrayList<>();
  private final long[] floorDeps;
  private long floorTime;

  ConflictIndex(int size) {
    floorDeps = new long[size];
  }

  void add(Command command) {
    recent.add(command);
  }

  /** Puts the id, and all before it, into all deps from now on. */
  void alwaysDependOn(long id) {
    raise(floorDeps, id);
  }

  void raiseFloor(long time) {
    floorTime = Math.max(floorTime, time);
  }

  long floorTime() {
    return floorTime;
  }

  /** Folds what was decided by then, and whatever else has nothing more to tell. */
  void fold(long decidedByMicros) {
    int kept = 0;
    for (int i = 0; i < recent.size(); i++) {
      Command command = recent.get(i);
      if (command.decision == null ? !command.done : !tryFold(command, decidedByMicros)) {
        recent.set(kept++, command);
      }
    }
    while (recent.size() > kept) {
      recent.remove(recent.size() - 1);
    }
  }

  private boolean tryFold(Command command, long decidedByMicros) {
    if (command.decision().isNoop()) {
      return true;
    }
    boolean old = !command.held && command.decidedAtMicros <= decidedByMicros;
    if (!old && !(command.done && command.body().footprint().isAll())) {
      return false;
    }
    raiseFloor(command.time());
    alwaysDependOn(command.id);
    return true;
  }

  /** The conflicting commands that may yet be decided below this timestamp. */
  Deps localDeps(Command command, long time) {
    long[] ends = floorDeps.clone();
    Footprint footprint = command.body().footprint();
    for (int i = recent.size() - 1; i >= 0; i--) {
      Command other = recent.get(i);
      // Its first timestamp counts: rejected here, it may still be decided there by the others.
      boolean mayBeBelow = Times.below(other.body().t0(), other.id, time, command.id);
      boolean excused =
          other.decision != null
              && (other.decision.isNoop() || Times.below(time, command.id, other.time(), other.id));
      if (other != command && mayBeBelow && !excused) {
        addIfConflicting(ends, other, footprint);
      }
    }
    return Deps.of(ends);
  }

  /** The commands that write what a read wants, decided or not. */
  Deps writersOf(Footprint read) {
    long[] ends = floorDeps.clone();
    for (int i = recent.size() - 1; i >= 0; i--) {
      Command writer = recent.get(i);
      if (writer.decision == null || !writer.decision.isNoop()) {
        addIfConflicting(ends, writer, read);
      }
    }
    return Deps.of(ends);
  }

  /** The conflicting commands whose height is above this one's first timestamp. */
  List<Command> higherThan(Command command) {
    List<Command> higher = new ArrayList<>(0);
    Body body = command.body();
    for (Command other : recent) {
      if (other != command
          && Times.below(body.t0(), command.id, other.height(), other.id)
          && other.conflictsWith(body.footprint())) {
        higher.add(other);
      }
    }
    return higher;
  }

  /** The first time, from the given one on, that is above every conflicting command. */
  long timeAbove(Footprint footprint, long earliest) {
    long time = Math.max(earliest, floorTime + 1);
    for (Command other : recent) {
      long top = Math.max(other.body().t0(), other.height());
      if (top >= time && other.conflictsWith(footprint)) {
        time = top + 1;
      }
    }
    return time;
  }

  /** Whether another proposer has a conflicting command that has not run. */
  boolean isContended(Footprint footprint, int self) {
    return hasRecentConflict(footprint, other -> !other.done && Ids.proposer(other.id) != self);
  }

  /** Whether one of the commands in flight, or decided just now, conflicts and is of a kind. */
  boolean hasRecentConflict(Footprint footprint, Predicate<Command> kind) {
    for (Command other : recent) {
      if (kind.test(other) && other.conflictsWith(footprint)) {
        return true;
      }
    }
    return false;
  }

  /** A command that has run is added unexamined: waiting for it costs nothing by now. */
  private static void addIfConflicting(long[] ends, Command other, Footprint footprint) {
    if (Ids.seq(other.id) >= ends[Ids.proposer(other.id)]
        && (other.done || other.conflictsWith(footprint))) {
      raise(ends, other.id);
    }
  }

  private static void raise(long[] ends, long id) {
    ends[Ids.proposer(id)] = Math.max(ends[Ids.proposer(id)], Ids.seq(id) + 1);
  }
}
