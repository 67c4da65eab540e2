package dev.curia.replication.requests;

import dev.curia.replication.caesar.Timing;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.model.Origin;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.platform.Context;
import dev.curia.replication.wire.PeerMessage;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;

/**
 * Finds the best-placed replica, and proposes the others' batches if that is this one.
 *
 * <p>On long links a write waits until the decision of each conflicting one below it has come from
 * that one's proposer, which may be far away. If one replica proposes them all, it has those
 * decisions at once. Every replica works out the same sequencer from what each has told, so there
 * is no election, and if they differ that only costs time.
 */
public final class Sequencer {
  static final int NONE = -1;

  /** A smaller difference is taken for noise. */
  private static final int TOLERANCE = 16;

  private final Context context;
  private final Journal journal;
  private PeerMessage.Placement own = PeerMessage.Placement.NONE;
  private int best = NONE;
  private long ticketsEpoch = -1;

  /** For each incarnation that has forwarded in that epoch, its highest ticket. */
  private final Map<Long, Long> tickets = new HashMap<>();

  public Sequencer(Context context, Journal journal) {
    this.context = context;
    this.journal = journal;
  }

  /** What to tell the peers. */
  public PeerMessage.Placement placement() {
    return own;
  }

  /** The replica that should propose this one's batches that conflict, or {@link #NONE}. */
  int choice(EpochRun run) {
    boolean isUsable = best != NONE && best < run.quorums.size() && best != run.quorums.self();
    return isUsable && !run.suspected(best) ? best : NONE;
  }

  public void tick(EpochRun run) {
    Timing timing = run.caesar.timing();
    if (!timing.isWan()
        || run.quorums.size() < 3
        || run.epoch.version().curia() == 1
        || !run.hasQuorum()) {
      own = PeerMessage.Placement.NONE;
    } else if (differs(own.sequencedMicros(), timing.sequencedMicros())
        || differs(own.directMicros(), timing.contendedMicros())) {
      own = new PeerMessage.Placement(timing.sequencedMicros(), timing.contendedMicros());
    }
    best = own.equals(PeerMessage.Placement.NONE) ? NONE : findBest(run);
  }

  private static boolean differs(long told, long measured) {
    return Math.abs(measured - told) > told / TOLERANCE;
  }

  /** Where all links are about equal, the way to a sequencer and back costs more than it saves. */
  private int findBest(EpochRun run) {
    int found = NONE;
    long least = Long.MAX_VALUE;
    LongSummaryStatistics direct = new LongSummaryStatistics();
    for (int replica = 0; replica < run.quorums.size(); replica++) {
      Peer peer = run.peer(replica);
      PeerMessage.Placement placement = peer == null ? own : peer.placement;
      if (!run.suspected(replica) && !placement.equals(PeerMessage.Placement.NONE)) {
        direct.accept(placement.directMicros());
        if (placement.sequencedMicros() < least) {
          least = placement.sequencedMicros();
          found = replica;
        }
      }
    }
    return least < direct.getAverage() ? found : NONE;
  }

  /** Proposes the batch at most once. One that is dropped is its origin's to propose. */
  public void onForward(EpochRun run, PeerMessage.Forward forward) {
    Origin origin = Origin.read(forward.batch().open());
    if (origin == null
        || forward.epoch() != run.number()
        || forward.incarnation() != context.incarnation()
        || !run.hasQuorum()
        || !run.caesar.canPropose()
        || journal.isBacklogged()
        || journal.stallMicros() >= Timing.MIN_SUSPICION_MICROS) {
      return;
    }
    if (ticketsEpoch != run.number()) {
      ticketsEpoch = run.number();
      tickets.clear();
    }
    if (origin.ticket() > tickets.getOrDefault(origin.incarnation(), 0L)) {
      tickets.put(origin.incarnation(), origin.ticket());
      run.caesar.propose(forward.footprint(), forward.batch());
    }
  }
}
