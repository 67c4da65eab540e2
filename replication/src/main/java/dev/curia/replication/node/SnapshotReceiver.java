package dev.curia.replication.node;

import dev.curia.replication.caesar.Horizon;
import dev.curia.replication.caesar.Ids;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.MalformedException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the state by a peer's checkpoint when the peers' logs no longer reach back far enough.
 */
final class SnapshotReceiver<V> {
  /** How long to be stuck first. Fetching is cheaper, and leaves no outcome unknown. */
  private static final long PATIENCE_MICROS = 250_000;

  private final Context context;
  private final Codec<V> codec;
  private final Journal journal;
  private final Outbox outbox;
  private final Peers peers;
  private final Checkpoints checkpoints;
  private final Parts<?, V, ?> parts;
  private final Epochs<V, ?> epochs;
  private final Founding<V> founding;

  private @Nullable Download download;
  private boolean installing;
  private long unstuckMicros;
  private int attempts;

  SnapshotReceiver(Parts<?, V, ?> parts, Epochs<V, ?> epochs, Founding<V> founding) {
    this.context = parts.context;
    this.parts = parts;
    this.codec = parts.program.values();
    this.journal = parts.journal;
    this.outbox = parts.outbox;
    this.peers = parts.peers;
    this.checkpoints = parts.checkpoints;
    this.epochs = epochs;
    this.founding = founding;
  }

  void tick() {
    if (download != null || installing) {
      return;
    }
    long now = context.nowMicros();
    EpochRun run = epochs.run();
    List<Peer> sources = peers.all().stream().filter(peer -> canHelp(peer, run)).toList();
    if (sources.isEmpty() || !isFree()) {
      unstuckMicros = now;
      return;
    }
    Peer source = sources.get(attempts % sources.size());
    boolean isFirstHope = (run == null || run.isStopped()) && attempts == 0;
    long stuckMicros = now - Math.max(unstuckMicros, epochs.lastRunMicros());
    if (isFirstHope || stuckMicros > PATIENCE_MICROS + 8 * source.roundTripMicros()) {
      attempts++;
      download = new Download(context, outbox, source, theirs -> adopt(source, theirs));
    }
  }

  private boolean canHelp(Peer peer, @Nullable EpochRun run) {
    if (!peer.isReachable() || peer.greeting == null || !peer.greeting.welcome()) {
      return false;
    }
    return run == null
        ? founding.mayJoinThrough(peer)
        : peer.standing.checkpointEpoch() > run.number() || peer.name.equals(run.offeredBy);
  }

  private boolean isFree() {
    return !checkpoints.isWriting() && !epochs.isSettling() && !founding.isUnderWay();
  }

  /** From a useful header on nothing runs, since the new state must not be behind the old. */
  private @Nullable Checkpoint adopt(Peer source, Checkpoint theirs) {
    context.requireSupport(theirs.epoch().version());
    Checkpoint own =
        isFree() ? ownHeader(theirs.epoch(), theirs.horizon(), theirs.baseline()) : null;
    if (own != null) {
      epochs.pause(true);
      context.report(Event.SNAPSHOT_STARTED, "copying the state of " + source.name);
    }
    return own;
  }

  private @Nullable Checkpoint ownHeader(Epoch epoch, Horizon horizon, Baseline baseline) {
    EpochRun run = epochs.run();
    if (run != null && epoch.cluster() != run.epoch.cluster()) {
      return null;
    }
    if (run == null || epoch.number() > run.number()) {
      // In an epoch from before its invitation, this replica would take itself to be removed.
      return epoch.named(context.name()) == null
          ? null
          : Checkpoint.entering(epoch, horizon, baseline, journal);
    }
    if (epoch.number() < run.number()
        || horizon.barrier() == Ids.NONE
        || run.caesar.isDone(horizon.barrier())) {
      return null;
    }
    return Checkpoint.within(run, horizon.with(run.caesar.horizon().ids()), baseline, journal);
  }

  void onPiece(Peer from, Signal.SnapshotPiece piece) {
    Download current = download;
    if (current != null && current.source.name.equals(from.name) && !current.isFutile()) {
      try {
        current.onPiece(piece);
      } catch (MalformedException | IOException e) {
        context.warn("the checkpoint of " + from.name + " cannot be used: " + e.getMessage());
        abandon(current);
      }
    }
  }

  void endTurn() {
    Download current = download;
    if (current == null) {
      return;
    }
    if (current.isComplete()) {
      download = null;
      installing = true;
      Download.Copy copy = Objects.requireNonNull(current.copy());
      copy.file()
          .commit(
              Checkpoint.FILE,
              () -> founding.establish(copy.header().epoch(), () -> load(current.source, copy)));
    } else if (current.isFutile()) {
      abandon(current);
    } else {
      current.ask();
    }
  }

  /** The old state goes first, since the heap need not have room for two. */
  private void load(Peer source, Download.Copy copy) {
    parts.audits.reset();
    parts.applier.discard();
    Image<V> image = new Image<>(codec);
    ImageLoad.start(context, image, copy.file().size(), () -> install(source, copy, image));
  }

  private void install(Peer source, Download.Copy copy, Image<V> image) {
    checkpoints.adopt(copy.header(), copy.file().size());
    epochs.install(copy.header(), image);
    installing = false;
    attempts = 0;
    finish();
    context.report(
        Event.SNAPSHOT_INSTALLED, "copied " + image.values().size() + " keys from " + source.name);
  }

  /** Whether a whole copy is about to replace the state. */
  boolean isInstalling() {
    return installing;
  }

  /** Gives up any copy that is not yet whole. */
  void abandon() {
    if (download != null) {
      abandon(download);
    }
  }

  private void abandon(Download failed) {
    download = null;
    finish();
    Download.Copy copy = failed.copy();
    if (copy != null) {
      copy.file().abandon();
      context.report(
          Event.SNAPSHOT_ABANDONED, "the copy from " + failed.source.name + " broke off");
    }
  }

  private void finish() {
    unstuckMicros = context.nowMicros();
    epochs.pause(false);
    EpochRun run = epochs.run();
    if (run != null) {
      run.offeredBy = null;
    }
  }
}
