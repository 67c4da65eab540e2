package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import org.jspecify.annotations.Nullable;

/** The tallies of a ballot that this replica runs. A crash ends the ballot for good. */
final class Ballot {
  final long number;

  /** What the decision will wait for. It only grows. */
  Deps deps = Deps.EMPTY;

  // Ballot 0.
  int voters;
  int pendingVoters;
  long highestVote = Times.NONE;

  // A recovery, which also counts pending voters.
  int promisers;
  long bestAcceptedBallot = -1;
  long bestAcceptedTime = Times.NONE;
  @Nullable Body body;

  // The accept round, of which a ballot has at most one.
  long offeredTime = Times.NONE;
  Message.@Nullable Accept offer;
  int acceptors;

  Ballot(long number) {
    this.number = number;
  }

  boolean hasOffered() {
    return offeredTime != Times.NONE;
  }
}
