package dev.curia.replication.node;

import dev.curia.replication.caesar.Ids;
import org.jspecify.annotations.Nullable;

/**
 * Ends an epoch of two replicas through the witness. Its register takes one value, a replica's
 * takeover or the id of a CLOSE, so the epoch cannot end in two ways.
 *
 * <p>A pair must be able to change its members, and so its witness, when the witness is dead. So a
 * replica that has reached a CLOSE durably is <em>bound</em> to it: it never goes on alone in that
 * epoch, even if an earlier offer of its own turns out to have won. Once both are bound, the CLOSE
 * needs no register.
 */
final class Arbiter {
  private static final long LOST_MICROS = 400_000;
  private static final long LAGGING_MICROS = 3_000_000;
  private static final long STUCK_MICROS = 2_000_000;

  private static final long RETRY_MICROS = 200_000;

  private final Context context;
  private final Parts<?, ?, ?> parts;
  private final Epochs<?, ?> epochs;
  private final WitnessWatch witness;
  private boolean asking;
  private long notBeforeMicros;
  private long startMicros;

  private @Nullable EpochRun watched;
  private long verdict;
  private long trustedMicros;
  private long oldestBatch;
  private long oldestSinceMicros;
  private long doubtedEpoch = -1;

  Arbiter(Parts<?, ?, ?> parts, Epochs<?, ?> epochs) {
    this.context = parts.context;
    this.parts = parts;
    this.epochs = epochs;
    this.witness = parts.witness;
  }

  void start() {
    startMicros = context.nowMicros();
    EpochRun run = epochs.run();
    doubtedEpoch = run == null ? -1 : run.number();
  }

  /**
   * Whether a takeover may have won unheard, before a restart or without an answer. The other
   * replica could then never go on alone, so it is time for a new epoch and a new register.
   */
  boolean wantsRenewal(EpochRun run) {
    return run.epoch.witness() != 0
        && run.number() == doubtedEpoch
        && mayAsk()
        && witness.storeId() == run.epoch.witness();
  }

  /** Whether the witness has given this epoch to the other replica. */
  boolean hasConceded(EpochRun run) {
    return run.equals(watched) && verdict == takeover(1 - run.quorums.self());
  }

  void tick() {
    EpochRun run = epochs.run();
    if (run == null || run.epoch.witness() == 0 || !run.quorums.voting() || run.isStopped()) {
      return;
    }
    Peer peer = run.peer(1 - run.quorums.self());
    if (!run.equals(watched)) {
      // A peer that missed the whole roll call has had its time.
      boolean isAbsent = watched == null && run.number() == doubtedEpoch && peer == null;
      trustedMicros = isAbsent ? startMicros : context.nowMicros();
      watched = run;
      verdict = Platform.Witness.SILENT;
      oldestBatch = Ids.NONE;
    }
    boolean lost = isLost(run, peer);
    if (peer != null && peer.standing.follows(run.number())) {
      verdict = closed(peer.standing.openedBy());
    } else if (peer != null && peer.standing.epoch() == run.number() && peer.standing.conceded()) {
      // An offer won unheard, and the witness may have died since.
      verdict = takeover(run.quorums.self());
    }
    if (peer != null
        && epochs.boundClose() != Ids.NONE
        && peer.standing.epoch() == run.number()
        && peer.standing.closing() == epochs.boundClose()
        && !epochs.isPaused()) {
      context.report(Event.CLOSE_AGREED, "both replicas have reached a change of members");
      epochs.confirmClose();
    } else if (verdict != Platform.Witness.SILENT) {
      obey(run);
    } else if (epochs.pendingClose() != Ids.NONE) {
      offer(run, closed(epochs.pendingClose()));
    } else if (lost && !epochs.isPaused()) {
      doubtedEpoch = run.number();
      offer(run, takeover(run.quorums.self()));
    }
  }

  private boolean isLost(EpochRun run, @Nullable Peer peer) {
    long now = context.nowMicros();
    if (!run.suspected(1 - run.quorums.self())) {
      trustedMicros = now;
    }
    // A peer can go on sending heartbeats while its disk hangs.
    long oldest = parts.proposals.oldestUndecided();
    if (oldest != oldestBatch || oldest == Ids.NONE || parts.journal.syncMicros() > LOST_MICROS) {
      oldestBatch = oldest;
      oldestSinceMicros = now;
    }
    boolean lagging = peer != null && peer.isReachable() && peer.standing.epoch() < run.number();
    long trips = peer == null ? 0 : 4 * (peer.distanceMicros() + peer.lagMicros());
    return now - trustedMicros > (lagging ? LAGGING_MICROS : LOST_MICROS) + trips
        || now - oldestSinceMicros > STUCK_MICROS + trips;
  }

  private void offer(EpochRun run, long value) {
    if (witness.isConfigured() && run.isDurable() && mayAsk()) {
      asking = true;
      witness.agree(
          run.epoch.witness(),
          run.epoch.cluster(),
          run.number(),
          value,
          agreed -> answered(run, agreed));
    }
  }

  private void answered(EpochRun run, long agreed) {
    asking = false;
    // After a later epoch the peer has gone on, and this replica will copy its state.
    if (agreed == Platform.Witness.SILENT || agreed == Platform.Witness.OVERTAKEN) {
      notBeforeMicros = context.nowMicros() + RETRY_MICROS;
    } else if (run.equals(watched)) {
      verdict = agreed;
      tick();
    }
  }

  private void obey(EpochRun run) {
    if (epochs.isPaused()) {
      return;
    }
    String other = run.epoch.members().get(1 - run.quorums.self()).name();
    if (verdict == takeover(run.quorums.self()) && epochs.mayBeBound()) {
      // The peer can never go on alone now, and it may already have relied on this one's word.
      if (epochs.boundClose() != Ids.NONE) {
        context.report(
            Event.CLOSE_WITNESSED, "the witness lets this replica finish a change of members");
        epochs.confirmClose();
      }
    } else if (verdict == takeover(run.quorums.self())) {
      context.report(Event.TAKEOVER_WON, "lost " + other + "; the witness lets this replica go on");
      epochs.takeOver();
    } else if (verdict == takeover(1 - run.quorums.self())) {
      context.report(
          Event.TAKEOVER_LOST, other + " went on alone; this replica rejoins when it reaches it");
      epochs.standDown();
    } else {
      context.report(Event.CLOSE_WITNESSED, "the witness recorded a change of members");
      epochs.confirmClose();
    }
  }

  private boolean mayAsk() {
    return !asking && context.nowMicros() >= notBeforeMicros;
  }

  private static long takeover(int replica) {
    return -1L - replica;
  }

  private static long closed(long id) {
    return id + 1;
  }
}
