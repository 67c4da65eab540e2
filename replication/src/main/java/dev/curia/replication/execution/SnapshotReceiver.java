package dev.curia.replication.execution;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.apply.ChangeFeed;
import dev.curia.replication.apply.Image;
import dev.curia.replication.audit.Audits;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.change.Gap;
import dev.curia.replication.checkpoint.Checkpoints;
import dev.curia.replication.checkpoint.Download;
import dev.curia.replication.checkpoint.DraftFile;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.image.ImageLoad;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.members.Founding;
import dev.curia.replication.model.Baseline;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.wire.PeerMessage;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the state by a peer's checkpoint when the peers' logs no longer reach back far enough.
 */
public final class SnapshotReceiver<V> {
  /** How long to be stuck first. Fetching is cheaper, and leaves no outcome unknown. */
  private static final long PATIENCE_MICROS = 250_000;

  private final Context context;
  private final Lifecycle lifecycle;
  private final DraftFile draftFile;
  private final Applier<?, V, ?> applier;
  private final Audits audits;
  private final Execution execution;
  private final Outbox outbox;
  private final Peers peers;
  private final Checkpoints checkpoints;
  private final EpochChanges<V> epochs;
  private final Founding founding;
  private final ChangeFeed feed;

  private @Nullable Download download;

  private long unstuckMicros;
  private int attempts;

  public SnapshotReceiver(
      Context context,
      Lifecycle lifecycle,
      Peers peers,
      Outbox outbox,
      DraftFile draftFile,
      Applier<?, V, ?> applier,
      Checkpoints checkpoints,
      Audits audits,
      Founding founding,
      EpochChanges<V> epochs,
      Execution execution,
      ChangeFeed feed) {
    this.feed = feed;
    this.context = context;
    this.lifecycle = lifecycle;
    this.peers = peers;
    this.outbox = outbox;
    this.draftFile = draftFile;
    this.applier = applier;
    this.checkpoints = checkpoints;
    this.audits = audits;
    this.founding = founding;
    this.epochs = epochs;
    this.execution = execution;
  }

  public void tick() {
    if (download != null || lifecycle.isInstalling()) {
      return;
    }
    long now = context.nowMicros();
    EpochRun run = lifecycle.run();
    List<Peer> sources = peers.all().stream().filter(peer -> canHelp(peer, run)).toList();
    if (sources.isEmpty() || !isFree()) {
      unstuckMicros = now;
      return;
    }
    Peer source = sources.get(attempts % sources.size());
    boolean hasNoState = (run == null || run.isStopped()) && attempts == 0;
    long stuckMicros = now - Math.max(unstuckMicros, execution.lastRunMicros());
    if (hasNoState || stuckMicros > PATIENCE_MICROS + 8 * source.roundTripMicros()) {
      attempts++;
      download = new Download(context, outbox, draftFile, source, theirs -> adopt(source, theirs));
    }
  }

  private boolean canHelp(Peer peer, @Nullable EpochRun run) {
    if (!peer.isReachable() || peer.info == null || !peer.info.welcome()) {
      return false;
    }
    return run == null
        ? founding.mayJoinThrough(peer)
        : peer.epochStatus.checkpointEpoch() > run.number() || peer.name.equals(run.offeredBy);
  }

  private boolean isFree() {
    return !checkpoints.isWriting() && !lifecycle.isInTransition();
  }

  /**
   * Takes the header of a download, and stops running batches if it is of use. Otherwise this
   * replica could run a batch and answer its client, and then install a state that lacks that
   * batch.
   */
  private @Nullable Checkpoint adopt(Peer source, Checkpoint theirs) {
    context.requireSupport(theirs.epoch().version());
    Checkpoint own =
        isFree() ? ownHeader(theirs.epoch(), theirs.horizon(), theirs.baseline()) : null;
    if (own != null) {
      lifecycle.beginCopy();
      context.report(Event.SNAPSHOT_STARTED, "copying the state of " + source.name);
    }
    return own;
  }

  private @Nullable Checkpoint ownHeader(Epoch epoch, Horizon horizon, Baseline baseline) {
    EpochRun run = lifecycle.run();
    if (run != null && epoch.cluster() != run.epoch.cluster()) {
      return null;
    }
    if (run == null || epoch.number() > run.number()) {
      // In an epoch from before its invitation, this replica would take itself to be removed.
      return epoch.named(context.name()) == null
          ? null
          : checkpoints.headerEntering(epoch, horizon, baseline);
    }
    if (epoch.number() < run.number()
        || horizon.barrier() == Ids.NONE
        || run.caesar.isDone(horizon.barrier())) {
      return null;
    }
    return checkpoints.headerWithin(run, horizon.with(run.caesar.horizon().ids()), baseline);
  }

  public void onPiece(Peer from, PeerMessage.SnapshotPiece piece) {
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

  public void endTurn() {
    Download current = download;
    if (current == null) {
      return;
    }
    if (current.isComplete()) {
      download = null;
      lifecycle.beginInstall();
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
    audits.reset();
    applier.discard();
    Image<V> image = applier.blankImage();
    ImageLoad.start(context, image, copy.file().size(), () -> install(source, copy, image));
  }

  private void install(Peer source, Download.Copy copy, Image<V> image) {
    checkpoints.adopt(copy.header(), copy.file().size());
    epochs.install(copy.header(), image);
    feed.missed(Gap.SNAPSHOT);

    attempts = 0;
    finish();
    context.report(
        Event.SNAPSHOT_INSTALLED,
        "copied the checkpoint of " + source.name + ", and catches up with what came after it");
  }

  /** Gives up any copy that is not yet whole. */
  public void abandon() {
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
    if (lifecycle.isCopying()) {
      lifecycle.endCopy();
    }
    EpochRun run = lifecycle.run();
    if (run != null) {
      run.offeredBy = null;
    }
  }
}
