package dev.curia.replication.wire;

import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.LogMark;
import dev.curia.replication.model.Member;
import java.util.List;

/** What one node says to another. */
public sealed interface PeerMessage {
  /** A message of the protocol. It means nothing in any other epoch. */
  record Ordering(long epoch, Message message) implements PeerMessage {}

  /**
   * Shows that the sender is alive, and measures the link and the clocks.
   *
   * @param incarnation drawn at the sender's start
   * @param sentMicros by the sender's monotonic clock
   * @param wallMicros by the sender's wall clock
   * @param echoedIncarnation the incarnation in the last heartbeat that the sender heard
   * @param echoedMicros the time in that heartbeat
   * @param heldMicros how long ago the sender heard it
   * @param epochStatus where the sender is
   * @param heard how far the sender knows the receiver's log to have reached; since version 2
   * @param lagMicros how long other frames have waited for this link, either way; since version 2
   */
  record Heartbeat(
      long incarnation,
      long sentMicros,
      long wallMicros,
      long echoedIncarnation,
      long echoedMicros,
      long heldMicros,
      EpochStatus epochStatus,
      LogMark heard,
      long lagMicros)
      implements PeerMessage {}

  /**
   * Which epoch a replica is in, and how far it has got there.
   *
   * @param epoch its epoch, or -1 before it has one
   * @param openedBy the command that closed the epoch before
   * @param checkpointEpoch the epoch of its durable checkpoint, or -1
   * @param stopped whether it has ceased to take part in its epoch
   * @param durable whether it holds its epoch's start durably
   * @param resting whether it has had nothing to do for a while, and so beats slowly
   * @param closing the CLOSE at which it waits durably, if any; since version 2
   * @param conceded whether the witness has told it that the other goes on alone; since version 2
   */
  record EpochStatus(
      long epoch,
      long openedBy,
      long checkpointEpoch,
      boolean stopped,
      boolean durable,
      boolean resting,
      long closing,
      boolean conceded) {
    public static final EpochStatus BLANK =
        new EpochStatus(-1, -1, -1, false, false, false, Ids.NONE, false);

    /** Whether it came to its epoch by running the CLOSE of the given one. */
    public boolean follows(long earlier) {
      return epoch == earlier + 1 && openedBy != Ids.NONE;
    }
  }

  /**
   * What seldom changes about the sender.
   *
   * @param listed the names that it was started with
   * @param founders the founders that it has recorded, if any
   * @param origin a checksum of the state that it or its cluster started from
   * @param witness the id of its witness while that works, or 0
   * @param welcome whether its epoch has a place for the receiver
   * @param announcement its text for peers to see
   * @param figures for operators
   * @param supports the latest version that it supports; this and the rest since version 2
   * @param founding the version that it has recorded with the founders
   * @param hasWitness whether it was given a witness, working or not
   * @param digest of its state at the last audit that it finished
   * @param capacity its memory
   */
  record PeerInfo(
      List<String> listed,
      List<Member> founders,
      long origin,
      long witness,
      boolean welcome,
      String announcement,
      Status.Figures figures,
      Version supports,
      Version founding,
      boolean hasWitness,
      Digest digest,
      Capacity capacity)
      implements PeerMessage {}

  /**
   * What a replica's state came to at one audit.
   *
   * @param epoch the audit's epoch
   * @param id the audit's batch
   * @param sum over every key and value
   */
  record Digest(long epoch, long id, long sum) {
    /** No audit. */
    public static final Digest NONE = new Digest(-1, Ids.NONE, 0);

    public boolean isOfSameAudit(Digest other) {
      return epoch == other.epoch && id == other.id;
    }
  }

  /**
   * What writes that conflict would cost, going by the sender's links; since version 2.
   *
   * @param sequencedMicros their mean time at all replicas, if the sender proposed them all
   * @param directMicros their time at the sender, if each replica proposed its own
   */
  record Placement(long sequencedMicros, long directMicros) implements PeerMessage {
    /** The sender's links are short, or it cannot propose. */
    public static final Placement NONE = new Placement(0, 0);
  }

  /**
   * Asks the receiver to propose a batch, which starts with an {@code Origin}; since version 2.
   *
   * @param incarnation the receiver's. A later one could not tell whether this is a repeat
   */
  record Forward(long epoch, long incarnation, Footprint footprint, Batch batch)
      implements PeerMessage {}

  /** The sender is current in this epoch, and asks to vote in the next. */
  record Join(long epoch) implements PeerMessage {}

  /** The cluster has gone on, for good, without the replica of this identity. */
  record Dismissal(long identity, boolean replaced) implements PeerMessage {}

  /** Asks for a piece of the checkpoint. A new transfer number opens the newest one. */
  record SnapshotRequest(long transfer, long offset) implements PeerMessage {}

  /** A piece of the checkpoint. */
  @SuppressWarnings("ArrayRecordComponent")
  record SnapshotPiece(long transfer, long offset, byte[] bytes) implements PeerMessage {}
}
