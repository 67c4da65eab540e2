package dev.curia.replication.caesar.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the replicas of one epoch say to each other. Any of it may be lost, late or repeated. */
public sealed interface Message {
  /** Asks for a vote on a new command. */
  record Propose(long id, Body body, Deps deps) implements Message {}

  /** Pending if the time is the command's t0, and otherwise a reject that offers a later time. */
  record Vote(long id, long time, Deps deps) implements Message {}

  /** Asks to accept a time or NOOP. Ballot 0 leaves out the body, which its Propose carried. */
  record Accept(long id, long ballot, long time, Deps deps, @Nullable Body body)
      implements Message {}

  /** The answer to {@link Accept}. */
  record Accepted(long id, long ballot, Deps deps) implements Message {}

  /** A decision. It has the body only when it answers a question. */
  record Stable(long id, Decision decision, @Nullable Body body) implements Message {}

  /** Starts a recovery. */
  record Prepare(long id, long ballot) implements Message {}

  /** The answer to {@link Prepare}. If nothing was accepted, the time is {@link Times#NONE}. */
  record Promise(
      long id,
      long ballot,
      long acceptedBallot,
      long acceptedTime,
      boolean pending,
      @Nullable Body body)
      implements Message {}

  /** Refuses a ballot below the one promised. */
  record Nack(long id, long promised) implements Message {}

  /** Asks which commands a read must wait for. */
  record Read(long number, Footprint footprint) implements Message {}

  /** The answer to {@link Read}. */
  record ReadOk(long number, Deps deps) implements Message {}

  /** Goes with each heartbeat: the ids known to be used, and those known to be decided. */
  record Progress(Deps known, Deps stable) implements Message {}

  /** Asks for stable records, without disturbing any ballot. */
  record Fetch(List<Long> ids) implements Message {}

  /** Ends the answer to a {@link Fetch}. */
  record Fetched() implements Message {}

  /** Answers a question about an id that the sender's checkpoint has replaced. */
  record Forgotten(Horizon horizon) implements Message {}
}
