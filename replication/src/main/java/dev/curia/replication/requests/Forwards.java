package dev.curia.replication.requests;

import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Origin;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.platform.Context;
import dev.curia.replication.wire.PeerMessage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * This replica's batches that the {@link Sequencer} is to propose, until they have run.
 *
 * <p>The sequencer may die, or the request be lost, and nobody can say whether it was proposed. So
 * a forwarded batch runs only if it is decided by its deadline. To learn its fate, this replica
 * proposes a fence: a barrier above that deadline. If the batch has not run when the fence has, it
 * never will, and may be proposed again.
 */
public final class Forwards {
  /** A larger batch would lose more by crossing a link twice than it could gain. */
  private static final int MAX_BYTES = 256 << 10;

  /** For the sequencer's lead, its queues and the error of the clocks. */
  private static final long SLACK_MICROS = 150_000;

  /** How long nothing is forwarded once a batch has been forwarded in vain. */
  private static final long REST_MICROS = 1_000_000;

  private final Context context;
  private final Outbox outbox;
  private final Sequencer sequencer;
  private final SequencedMap<Long, Sent> open = new LinkedHashMap<>();
  private long lastTicket;
  private long restUntilMicros;
  private boolean isFencing;

  private record Sent(int sequencer, long deadline, long overdueMicros) {}

  /** A barrier at this timestamp or above settles these batches. */
  record Fence(long earliest, List<Long> ids) {}

  public Forwards(Context context, Outbox outbox, Sequencer sequencer) {
    this.context = context;
    this.outbox = outbox;
    this.sequencer = sequencer;
  }

  /** A forwarded batch has no id of this replica's, and so goes by one that no batch has. */
  private static long idOf(long ticket) {
    return Ids.NONE - ticket;
  }

  static boolean isForwarded(long id) {
    return id < Ids.NONE;
  }

  /** The id by which this replica knows the batch, or {@link Ids#NONE} if it is another's. */
  long idOf(Origin origin) {
    return origin.incarnation() == context.incarnation() ? idOf(origin.ticket()) : Ids.NONE;
  }

  /** Sends the batch if that should be quicker, and gives its id. Else gives {@link Ids#NONE}. */
  long offer(EpochRun run, Footprint footprint, Batch batch) {
    int to = sequencer.choice(run);
    Peer peer = to == Sequencer.NONE ? null : run.peer(to);
    int self = run.quorums.self();
    if (peer == null
        || batch.size() > MAX_BYTES
        || isFencing
        || context.nowMicros() < restUntilMicros
        || !run.caesar.hasRecentConflict(
            footprint,
            other ->
                ((Batch) other.body().payload()).isForOthersThan(self, Ids.proposer(other.id())))) {
      return Ids.NONE;
    }
    long lifeMicros = peer.roundTripMicros() + SLACK_MICROS;
    var origin =
        new Origin(
            self,
            context.incarnation(),
            ++lastTicket,
            run.caesar.earliestTime(footprint) + lifeMicros);
    outbox.send(
        peer.name,
        new PeerMessage.Forward(run.number(), peer.incarnation(), footprint, origin.before(batch)));
    long overdueMicros = context.nowMicros() + run.caesar.timing().patienceMicros() + SLACK_MICROS;
    open.put(idOf(lastTicket), new Sent(to, origin.deadline(), overdueMicros));
    run.reached(Branch.FORWARDED);
    return idOf(lastTicket);
  }

  /** Nothing more is to be learned of the batch. */
  void close(long id) {
    open.remove(id);
  }

  void rest() {
    restUntilMicros = context.nowMicros() + REST_MICROS;
  }

  /** The fence to propose now, if any. Call {@link #fenceEnded} when it has run or failed. */
  @Nullable Fence dueFence(EpochRun run) {
    Sent oldest = open.isEmpty() || isFencing ? null : open.firstEntry().getValue();
    if (oldest == null
        || (context.nowMicros() < oldest.overdueMicros() && !run.suspected(oldest.sequencer()))) {
      return null;
    }
    isFencing = true;
    long last = open.values().stream().mapToLong(Sent::deadline).max().orElseThrow();
    return new Fence(last + 1, List.copyOf(open.keySet()));
  }

  void fenceEnded() {
    isFencing = false;
  }
}
