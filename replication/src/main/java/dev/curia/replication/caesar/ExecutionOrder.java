package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Times;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives out each decided command once, after every conflicting command that is decided below it.
 *
 * <p>A command that cannot run is parked on its cause, and candidates are tried lowest first, so
 * that a long backlog costs little more than its length.
 */
final class ExecutionOrder {
  private final Commands commands;
  private final int size;
  private final Queue<Command> candidates = new PriorityQueue<>(Command.BY_DECIDED_TIME);

  /** For each proposer, the commands whose deps hold an id of it that has not been seen. */
  private final List<Queue<Command>> awaitingBodies = new ArrayList<>();

  ExecutionOrder(Commands commands, int size) {
    this.commands = commands;
    this.size = size;
    for (int i = 0; i < size; i++) {
      int proposer = i;
      awaitingBodies.add(
          new PriorityQueue<>(
              Comparator.comparingLong(command -> command.decision().deps().end(proposer))));
    }
  }

  /** The command was decided and is not held, or is covered by a checkpoint. */
  void settled(Command command) {
    if (!command.done) {
      candidates.add(command);
    }
    wakeWaiters(command);
  }

  /** The next command to run, which counts as run from now on. None while that is not at hand. */
  @Nullable Command next(Predicate<Command> isAtHand) {
    for (int proposer = 0; proposer < size; proposer++) {
      Queue<Command> parked = awaitingBodies.get(proposer);
      while (!parked.isEmpty() && hasSeenDeps(parked.element(), proposer)) {
        candidates.add(parked.remove());
      }
    }
    for (Command command = candidates.poll(); command != null; command = candidates.poll()) {
      if (!command.done && !park(command)) {
        if (!isAtHand.test(command)) {
          candidates.add(command);
          return null;
        }
        command.done = true;
        wakeWaiters(command);
        return command;
      }
    }
    return null;
  }

  /** Whether no id in the set can still write what the read wants. */
  boolean isReadable(Deps deps, Footprint read) {
    for (int proposer = 0; proposer < size; proposer++) {
      if (commands.seen.end(proposer) < deps.end(proposer)) {
        return false;
      }
      for (long seq = commands.done.end(proposer); seq < deps.end(proposer); seq++) {
        Command other = commands.find(Ids.of(proposer, seq));
        if (other != null && !other.done && other.conflictsWith(read)) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean park(Command command) {
    for (int proposer = 0; proposer < size; proposer++) {
      // An id that has not been seen might conflict.
      if (!hasSeenDeps(command, proposer)) {
        awaitingBodies.get(proposer).add(command);
        return true;
      }
    }
    for (int proposer = 0; proposer < size; proposer++) {
      long end = command.decision().deps().end(proposer);
      for (long seq = commands.done.end(proposer); seq < end; seq++) {
        Command other = commands.find(Ids.of(proposer, seq));
        if (other != null && blocks(other, command)) {
          if (other.waiters == null) {
            other.waiters = new ArrayList<>(2);
          }
          other.waiters.add(command);
          return true;
        }
      }
    }
    return false;
  }

  private boolean hasSeenDeps(Command command, int proposer) {
    return commands.seen.end(proposer) >= command.decision().deps().end(proposer);
  }

  private static boolean blocks(Command other, Command command) {
    if (other == command || other.done) {
      return false;
    }
    boolean isAbove =
        other.isSettled() && Times.below(command.time(), command.id, other.time(), other.id);
    return !isAbove && other.conflictsWith(command.body().footprint());
  }

  private void wakeWaiters(Command command) {
    if (command.waiters != null) {
      candidates.addAll(command.waiters);
      command.waiters = null;
    }
  }
}
