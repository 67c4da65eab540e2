package dev.curia.replication.members;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.WitnessWatch;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.requests.Proposals;
import java.util.function.Consumer;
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
public final class Arbiter {
  private static final long LOST_MICROS = 400_000;
  private static final long LAGGING_MICROS = 3_000_000;
  private static final long STUCK_MICROS = 2_000_000;

  private static final long RETRY_MICROS = 200_000;

  private final Context context;
  private final Lifecycle lifecycle;
  private final Journal journal;
  private final Proposals<?> proposals;
  private final Consumer<Verdict> onVerdict;
  private final WitnessWatch witness;
  private boolean asking;
  private long notBeforeMicros;
  private long startMicros;

  private @Nullable EpochRun watched;
  private @Nullable Ruling ruling;
  private long trustedMicros;
  private long oldestBatch;
  private long oldestSinceMicros;
  private long doubtedEpoch = -1;

  /** What this replica is to do. */
  public enum Verdict {
    CLOSE,
    TAKE_OVER,
    STAND_DOWN
  }

  public Arbiter(
      Context context,
      Lifecycle lifecycle,
      Journal journal,
      Proposals<?> proposals,
      WitnessWatch witness,
      Consumer<Verdict> onVerdict) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.journal = journal;
    this.proposals = proposals;
    this.witness = witness;
    this.onVerdict = onVerdict;
  }

  public void start() {
    startMicros = context.nowMicros();
    EpochRun run = lifecycle.run();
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
  public boolean hasConceded(EpochRun run) {
    return run.equals(watched) && takeover(1 - run.quorums.self()).equals(ruling);
  }

  public void tick() {
    EpochRun run = lifecycle.run();
    if (run == null || run.epoch.witness() == 0 || !run.quorums.voting() || run.isStopped()) {
      return;
    }
    Peer peer = run.peer(1 - run.quorums.self());
    if (!run.equals(watched)) {
      // A peer that missed the whole roll call has had its time.
      boolean isAbsent = watched == null && run.number() == doubtedEpoch && peer == null;
      trustedMicros = isAbsent ? startMicros : context.nowMicros();
      watched = run;
      ruling = null;
      oldestBatch = Ids.NONE;
    }
    boolean lost = isLost(run, peer);
    if (peer != null && peer.epochStatus.follows(run.number())) {
      ruling = new Ruling.Closed(peer.epochStatus.openedBy());
    } else if (peer != null
        && peer.epochStatus.epoch() == run.number()
        && peer.epochStatus.conceded()) {
      // An offer won unheard, and the witness may have died since.
      ruling = takeover(run.quorums.self());
    }
    if (peer != null
        && lifecycle.boundClose() != Ids.NONE
        && peer.epochStatus.epoch() == run.number()
        && peer.epochStatus.closing() == lifecycle.boundClose()
        && !lifecycle.isCopying()) {
      context.report(Event.CLOSE_AGREED, "both replicas have reached a change of members");
      onVerdict.accept(Verdict.CLOSE);
    } else if (ruling != null) {
      obey(run);
    } else if (lifecycle.pendingClose() != Ids.NONE) {
      offer(run, new Ruling.Closed(lifecycle.pendingClose()));
    } else if (lost && !lifecycle.isCopying()) {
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
    long oldest = proposals.oldestUndecided();
    if (oldest != oldestBatch || oldest == Ids.NONE || journal.syncMicros() > LOST_MICROS) {
      oldestBatch = oldest;
      oldestSinceMicros = now;
    }
    boolean lagging = peer != null && peer.isReachable() && peer.epochStatus.epoch() < run.number();
    long trips = peer == null ? 0 : 4 * (peer.distanceMicros() + peer.lagMicros());
    return now - trustedMicros > (lagging ? LAGGING_MICROS : LOST_MICROS) + trips
        || now - oldestSinceMicros > STUCK_MICROS + trips;
  }

  private void offer(EpochRun run, Ruling wanted) {
    if (witness.isConfigured() && run.isDurable() && mayAsk()) {
      asking = true;
      witness.agree(
          run.epoch.witness(),
          run.epoch.cluster(),
          run.number(),
          wanted.encode(),
          agreed -> answered(run, agreed));
    }
  }

  private void answered(EpochRun run, long agreed) {
    asking = false;
    // After a later epoch the peer has gone on, and this replica will copy its state.
    if (agreed == Platform.Witness.SILENT || agreed == Platform.Witness.OVERTAKEN) {
      notBeforeMicros = context.nowMicros() + RETRY_MICROS;
    } else if (run.equals(watched)) {
      ruling = Ruling.decode(agreed);
      tick();
    }
  }

  private void obey(EpochRun run) {
    if (lifecycle.isCopying()) {
      return;
    }
    String other = run.epoch.members().get(1 - run.quorums.self()).name();
    if (takeover(run.quorums.self()).equals(ruling) && lifecycle.mayBeBound()) {
      // The peer can never go on alone now, and it may already have relied on this one's word.
      if (lifecycle.boundClose() != Ids.NONE) {
        context.report(
            Event.CLOSE_WITNESSED, "the witness lets this replica finish a change of members");
        onVerdict.accept(Verdict.CLOSE);
      }
    } else if (takeover(run.quorums.self()).equals(ruling)) {
      context.report(Event.TAKEOVER_WON, "lost " + other + "; the witness lets this replica go on");
      onVerdict.accept(Verdict.TAKE_OVER);
    } else if (takeover(1 - run.quorums.self()).equals(ruling)) {
      context.report(
          Event.TAKEOVER_LOST, other + " went on alone; this replica rejoins when it reaches it");
      onVerdict.accept(Verdict.STAND_DOWN);
    } else {
      context.report(Event.CLOSE_WITNESSED, "the witness recorded a change of members");
      onVerdict.accept(Verdict.CLOSE);
    }
  }

  private boolean mayAsk() {
    return !asking && context.nowMicros() >= notBeforeMicros;
  }

  private static Ruling takeover(int replica) {
    return new Ruling.Takeover(replica);
  }
}
