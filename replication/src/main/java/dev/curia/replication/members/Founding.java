package dev.curia.replication.members;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.checkpoint.Checkpoints;
import dev.curia.replication.directory.Backups;
import dev.curia.replication.directory.Meta;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.image.ChunkReader;
import dev.curia.replication.image.ImageLoad;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Baseline;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Member;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.peers.SecondCluster;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.wire.PeerMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns blank replicas into a cluster.
 *
 * <p>Each writes down the founders' identities once, and votes only when all have done so. So a
 * directory that is blank later on meets a peer that knows better, and joins instead of founding.
 */
public final class Founding {
  private final Context context;
  private final Lifecycle lifecycle;
  private final Peers peers;
  private final SecondCluster secondCluster;
  private final Applier<?, ?, ?> applier;
  private final Checkpoints checkpoints;
  private final Consumer<Checkpoint> onFounded;
  private Meta meta;

  private int writtenFormat;

  /** The digest of the restored backup that the state came from, or 0. */
  private long origin;

  private long originTime;

  public Founding(
      Context context,
      Lifecycle lifecycle,
      Peers peers,
      SecondCluster secondCluster,
      Applier<?, ?, ?> applier,
      Checkpoints checkpoints,
      Meta meta,
      Consumer<Checkpoint> onFounded) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.peers = peers;
    this.secondCluster = secondCluster;
    this.applier = applier;
    this.checkpoints = checkpoints;
    this.onFounded = onFounded;
    this.meta = meta;
    this.writtenFormat = meta.format();
    context.platform().network().require(meta.founding().curia());
  }

  /** Starts from a restored backup, if there is one. */
  public void loadSeed() throws IOException {
    Volume volume = context.platform().volume();
    if (volume.list().contains(Backups.SEED)) {
      ChunkReader seed = ImageLoad.read(context, applier.image(), Backups.SEED);
      origin = seed.digest();
      originTime = seed.header().horizon().time();
    }
  }

  public List<Member> founders() {
    return meta.founders();
  }

  public Version version() {
    return meta.founding();
  }

  public long origin() {
    EpochRun run = lifecycle.run();
    return run == null ? origin : run.epoch.origin();
  }

  /** Takes the next step. */
  public void tick() {
    EpochRun run = lifecycle.run();
    if (run != null) {
      keepRecords(run.epoch);
    } else if (!lifecycle.isBlank() || !meta.loss().isEmpty()) {
      return;
    } else if (founders().isEmpty()) {
      Meta next = withFounders();
      if (next != null) {
        lifecycle.beginForming();
        context.platform().network().require(next.founding().curia());
        write(next, lifecycle::endForming);
      }
    } else if (isRecordedByAll() && isFirst()) {
      found();
    }
  }

  /** Bars earlier releases from the directory, and a wiped founder from founding again. */
  private void keepRecords(Epoch epoch) {
    secondCluster.register(epoch.cluster());
    if (writtenFormat != epoch.version().curia()) {
      establish(epoch, () -> {});
    }
  }

  private boolean isFirst() {
    return !secondCluster.isWelcomeElsewhere(cluster())
        && (origin != 0 || secondCluster.register(cluster()));
  }

  /** The founders, if a peer has recorded this replica as one, or if all are blank and alike. */
  private @Nullable Meta withFounders() {
    List<Member> blank = new ArrayList<>();
    Version common = context.supported();
    Member self = new Member(context.name(), context.identity(), "");
    for (String name : context.listed()) {
      Peer peer = peers.named(name);
      PeerMessage.PeerInfo info = peer == null ? null : peer.info;
      if (name.equals(context.name())) {
        blank.add(self);
      } else if (peer != null
          && info != null
          && otherMachine(name, info) == null
          && disagreement(name, info) == null) {
        if (info.founders().contains(self)) {
          context.requireSupport(info.founding());
          return meta.withFounders(info.founders(), info.founding());
        } else if (peer.cluster == 0 && info.founders().isEmpty()) {
          blank.add(new Member(name, peer.identity, ""));
          common = common.common(info.supports());
        }
      }
    }
    return blank.size() == context.listed().size() && secondCluster.hasHeardOfNone()
        ? meta.withFounders(blank, common)
        : null;
  }

  private boolean isRecordedAlike(PeerMessage.PeerInfo info) {
    return info.founders().equals(founders()) && info.founding().equals(version());
  }

  /** A founder that was wiped meanwhile will never record anything, and will be replaced. */
  private boolean isRecordedByAll() {
    boolean all = true;
    for (Member founder : founders()) {
      Peer peer = peers.named(founder.name());
      if (peer != null && peer.cluster == cluster()) {
        return true;
      }
      all &=
          founder.name().equals(context.name())
              || (peer != null
                  && peer.cluster == 0
                  && peer.info != null
                  && (peer.identity != founder.identity() || isRecordedAlike(peer.info)));
    }
    return all;
  }

  private void found() {
    lifecycle.beginForming();
    Epoch first = Epoch.first(cluster(), origin, founders(), version());
    Checkpoint header = checkpoints.headerEntering(first, Horizon.start(originTime), Baseline.NONE);
    Runnable enter =
        () -> {
          context.report(
              Event.FOUNDED, "founded the cluster of " + String.join(", ", first.names()));
          onFounded.accept(header);
        };
    checkpoints.take(header, () -> establish(first, enter));
  }

  private long cluster() {
    long hash = 0;
    for (Member founder : founders()) {
      hash = Long.rotateLeft(hash, 29) * 0x9E3779B97F4A7C15L + founder.identity();
    }
    return hash | 1;
  }

  /** Whether this replica, which has no state, may copy the peer's and follow its cluster. */
  public boolean mayJoinThrough(Peer peer) {
    PeerMessage.PeerInfo info = Objects.requireNonNull(peer.info);
    return peer.epochStatus.checkpointEpoch() >= 0
        && otherMachine(peer.name, info) == null
        && (founders().isEmpty() || peer.cluster != cluster())
        && (origin == 0 || origin == info.origin());
  }

  /** Notes on disk that there is a checkpoint, before anything relies on it. */
  public void establish(Epoch epoch, Runnable then) {
    if (meta.established() && writtenFormat == epoch.version().curia()) {
      then.run();
    } else {
      write(meta.establish(epoch.version()), then);
    }
  }

  private void write(Meta next, Runnable then) {
    Volume volume = context.platform().volume();
    writtenFormat = next.format();
    context
        .platform()
        .fileWorker()
        .run(
            () -> {
              next.write(volume, Meta.FILE);
              if (next.established()) {
                volume.delete(Backups.SEED);
              }
            },
            () -> {
              meta = next;
              then.run();
            });
  }

  /** What a person must put right before this replica can be part of a cluster, if anything. */
  public @Nullable String obstacle() {
    if (!founders().isEmpty()
        && secondCluster.isTakenByOtherThan(cluster())
        && !secondCluster.isWelcomeElsewhere(cluster())) {
      return "the witness knows a cluster that was founded with this list, and this blank replica waits for it; to start anew, give it a new witness or restore a backup";
    }
    for (Peer peer : peers.all()) {
      String obstacle = peer.info == null ? null : obstacle(peer, peer.info);
      if (obstacle != null && peer.isReachable()) {
        return obstacle;
      }
    }
    return null;
  }

  private @Nullable String obstacle(Peer peer, PeerMessage.PeerInfo info) {
    String otherMachine = otherMachine(peer.name, info);
    if (otherMachine != null) {
      return otherMachine;
    } else if (peer.cluster == 0) {
      boolean rival = !founders().isEmpty() && !info.founders().isEmpty() && !isRecordedAlike(info);
      boolean joining = peers.all().stream().anyMatch(other -> other.cluster != 0);
      if (joining) {
        return null;
      }
      return rival
          ? "a directory was replaced while the cluster formed; empty them all and start again"
          : disagreement(peer.name, info);
    } else if (origin != 0 && origin != info.origin()) {
      return "this replica was restored from a backup, but %s runs a cluster that was not restored from the same one; to join it, empty this directory"
          .formatted(peer.name);
    }
    return info.welcome()
        ? null
        : "the cluster of %s has no member '%s'; add it with 'curia member add'"
            .formatted(peer.name, context.name());
  }

  private @Nullable String otherMachine(String name, PeerMessage.PeerInfo info) {
    return context.otherMachine(name + " runs", info.supports());
  }

  private @Nullable String disagreement(String name, PeerMessage.PeerInfo info) {
    if (!info.listed().equals(context.listed())) {
      return "%s was started with the members %s, and this replica with %s; give all the same names"
          .formatted(name, info.listed(), context.listed());
    }
    return info.origin() == origin
        ? null
        : "%s and this replica were not restored from the same backup; restore one file into an empty directory for each"
            .formatted(name);
  }

  /** Why this replica has no cluster yet. */
  public String whyWaiting() {
    String obstacle = obstacle();
    if (obstacle != null) {
      return obstacle;
    }
    if (!meta.loss().isEmpty()) {
      return "this replica waits for the others to rebuild it, since " + meta.loss();
    }
    if (peers.all().stream().anyMatch(peer -> peer.cluster != 0)) {
      return "this replica is copying the cluster's state";
    }
    List<String> absent = new ArrayList<>(context.listed());
    absent.remove(context.name());
    peers.all().stream().filter(Peer::isReachable).forEach(peer -> absent.remove(peer.name));
    return absent.isEmpty()
        ? "the cluster is forming"
        : "this replica is blank, and waits for " + String.join(", ", absent);
  }
}
