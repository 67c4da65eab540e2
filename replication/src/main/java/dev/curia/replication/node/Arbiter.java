package dev.curia.replication.node;

import dev.curia.replication.caesar.Ids;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Ends an epoch of two replicas through the witness. Its register takes one value, a replica's
 * takeover or the id of a CLOSE, so the epoch cannot end in two ways.
 */
final class Arbiter {
  /** The id of a witness that has not yet been asked for it. */
  static final long UNCHECKED = -1;

  private static final long LOST_MICROS = 400_000;
  private static final long LAGGING_MICROS = 3_000_000;
  private static final long STUCK_MICROS = 2_000_000;
  private static final long START_GRACE_MICROS = 2_000_000;
  private static final long RETRY_MICROS = 200_000;

  private final Context context;
  private final Parts<?, ?, ?> parts;
  private final Epochs<?, ?> epochs;
  private final Platform.@Nullable Witness witness;

  private long storeId;
  private boolean asking;
  private long notBeforeMicros;
  private long graceEndMicros;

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
    this.witness = context.platform().witness();
    this.storeId = witness == null ? 0 : UNCHECKED;
  }

  void start() {
    graceEndMicros = context.nowMicros() + START_GRACE_MICROS;
    EpochRun run = epochs.run();
    doubtedEpoch = run == null ? -1 : run.number();
  }

  /**
   * Whether a takeover may have won unheard, before a restart or without an answer. The other
   * replica could then never go on alone, so it is time for a new epoch and a new register.
   */
  boolean wantsRenewal(EpochRun run) {
    return run.number() == doubtedEpoch && mayAsk();
  }

  /** The id of this replica's witness, 0 if it has none that ever answered, or UNCHECKED. */
  long storeId() {
    return storeId;
  }

  /** Tells whether the epoch's witness, if it has one, answers now. */
  void check(Epoch epoch, Consumer<Boolean> answer) {
    if (epoch.witness() == 0 || witness == null) {
      answer.accept(epoch.witness() == 0);
    } else {
      witness.probe(id -> answer.accept(noted(id) == epoch.witness()));
    }
  }

  void tick() {
    if (witness != null && storeId <= 0 && mayAsk()) {
      asking = true;
      witness.probe(id -> storeId = answered(id));
    }
    EpochRun run = epochs.run();
    if (run == null || run.epoch.witness() == 0 || !run.quorums.voting() || run.isStopped()) {
      return;
    }
    if (!run.equals(watched)) {
      watched = run;
      verdict = Platform.Witness.SILENT;
      trustedMicros = context.nowMicros();
      oldestBatch = Ids.NONE;
    }
    Peer peer = run.peer(1 - run.quorums.self());
    boolean lost = isLost(run, peer);
    if (peer != null && peer.standing.follows(run.number())) {
      verdict = closed(peer.standing.openedBy());
    }
    if (verdict != Platform.Witness.SILENT) {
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
    long trips = peer == null ? 0 : 4 * peer.distanceMicros();
    return now >= graceEndMicros
        && (now - trustedMicros > (lagging ? LAGGING_MICROS : LOST_MICROS) + trips
            || now - oldestSinceMicros > STUCK_MICROS + trips);
  }

  /** A peer that has been heard needs no time to start. */
  void peerHeard() {
    graceEndMicros = 0;
  }

  private void offer(EpochRun run, long value) {
    if (witness != null && storeId == run.epoch.witness() && run.isDurable() && mayAsk()) {
      asking = true;
      witness.agree(
          storeId,
          run.epoch.cluster(),
          run.number(),
          value,
          agreed -> {
            if (answered(agreed) != Platform.Witness.SILENT
                && agreed != Platform.Witness.OVERTAKEN
                && run.equals(watched)) {
              verdict = agreed;
              tick();
            }
          });
    }
  }

  private void obey(EpochRun run) {
    if (epochs.isPaused()) {
      return;
    }
    String other = run.epoch.members().get(1 - run.quorums.self()).name();
    if (verdict == takeover(run.quorums.self())) {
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

  private long answered(long answer) {
    asking = false;
    return noted(answer);
  }

  private long noted(long answer) {
    if (answer == Platform.Witness.SILENT) {
      notBeforeMicros = context.nowMicros() + RETRY_MICROS;
      context.warn("the witness does not answer, so neither replica can go on alone");
    }
    return answer;
  }

  private static long takeover(int replica) {
    return -1L - replica;
  }

  private static long closed(long id) {
    return id + 1;
  }
}
