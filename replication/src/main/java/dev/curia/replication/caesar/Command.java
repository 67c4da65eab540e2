package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Times;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that this replica knows about one id. Only {@link Ledger} changes the durable part. */
public final class Command {
  static final Comparator<Command> BY_DECIDED_TIME =
      (first, second) ->
          first.time() != second.time()
              ? Long.compare(first.time(), second.time())
              : Long.compare(first.id, second.id);

  final long id;

  // Durable.
  @Nullable Body body;
  long votedTime = Times.NONE;
  long highestTime = Times.NONE;
  long promised;
  long acceptedBallot;
  long acceptedTime = Times.NONE;
  @Nullable Decision decision;
  long firstPosition = Long.MAX_VALUE;

  /** Ids that every ballot-0 decision waits for. Losing it in a crash only costs a reject. */
  Deps permit = Deps.EMPTY;

  /** A fast decision that a crash could still undo, so that nothing may act on it. */
  boolean held;

  /** Has run, is a NOOP, or is covered by a checkpoint. */
  boolean done;

  /** The ballot that this replica is running for the command. */
  @Nullable Ballot ballot;

  /** The ballot whose promise waits for a sync, or 0. */
  long promising;

  /** Commands that cannot run until this one changes. */
  @Nullable List<Command> waiters;

  Recovery.@Nullable Watch watch;
  long decidedAtMicros;

  Command(long id) {
    this.id = id;
  }

  /** The id. */
  public long id() {
    return id;
  }

  /** The body of a command that has been seen. */
  public Body body() {
    return Objects.requireNonNull(body);
  }

  /** The time of a command that has been decided. */
  public long time() {
    return decision().time();
  }

  Decision decision() {
    return Objects.requireNonNull(decision);
  }

  boolean isSettled() {
    return done || (decision != null && !held);
  }

  boolean votedPending() {
    return body != null && votedTime == body.t0();
  }

  /** How high the command may end up, as far as this replica has said or heard. */
  long height() {
    return decision != null ? decision.time() : highestTime;
  }

  boolean conflictsWith(Footprint footprint) {
    return body().footprint().conflictsWith(footprint);
  }
}
