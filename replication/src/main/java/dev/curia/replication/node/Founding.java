package dev.curia.replication.node;

import dev.curia.replication.caesar.Horizon;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Version;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns blank replicas into a cluster.
 *
 * <p>Each writes down the founders' identities once, and votes only when all have done so. So a
 * directory that is blank later on meets a peer that knows better, and joins instead of founding.
 */
final class Founding<V> {
  private final Context context;
  private final Parts<?, V, ?> parts;
  private final Epochs<V, ?> epochs;
  private Meta meta;
  private boolean underWay;
  private int writtenFormat;

  /** The digest of the restored backup that the state came from, or 0. */
  private long origin;

  private long originTime;

  Founding(Parts<?, V, ?> parts, Epochs<V, ?> epochs, Meta meta) {
    this.context = parts.context;
    this.parts = parts;
    this.epochs = epochs;
    this.meta = meta;
    this.writtenFormat = meta.format();
    context.platform().network().require(meta.founding().curia());
  }

  /** Starts from a restored backup, if there is one. */
  void loadSeed() throws IOException {
    Volume volume = context.platform().volume();
    if (volume.list().contains(Backups.SEED)) {
      ChunkReader seed = parts.applier.image().read(context, Backups.SEED);
      origin = seed.digest();
      originTime = seed.header().horizon().time();
    }
  }

  List<Member> roster() {
    return meta.roster();
  }

  Version version() {
    return meta.founding();
  }

  long origin() {
    EpochRun run = epochs.run();
    return run == null ? origin : run.epoch.origin();
  }

  boolean isUnderWay() {
    return underWay;
  }

  /** Takes the next step. */
  void tick() {
    EpochRun run = epochs.run();
    if (run != null) {
      keepRecords(run.epoch);
    } else if (underWay || epochs.isPaused() || !meta.loss().isEmpty()) {
      return;
    } else if (roster().isEmpty()) {
      Meta next = withFounders();
      if (next != null) {
        underWay = true;
        context.platform().network().require(next.founding().curia());
        write(next, () -> underWay = false);
      }
    } else if (isRecordedByAll() && isFirst()) {
      found();
    }
  }

  /** Bars earlier releases from the directory, and a wiped founder from founding again. */
  private void keepRecords(Epoch epoch) {
    parts.secondCluster.register(epoch.cluster());
    if (writtenFormat != epoch.version().curia()) {
      establish(epoch, () -> {});
    }
  }

  private boolean isFirst() {
    return !parts.secondCluster.isWelcomeElsewhere(cluster())
        && (origin != 0 || parts.secondCluster.register(cluster()));
  }

  /** The founders, if a peer has recorded this replica as one, or if all are blank and alike. */
  private @Nullable Meta withFounders() {
    List<Member> blank = new ArrayList<>();
    Version common = context.supported();
    Member self = new Member(context.name(), context.identity(), "");
    for (String name : context.listed()) {
      Peer peer = parts.peers.named(name);
      Signal.Greeting greeting = peer == null ? null : peer.greeting;
      if (name.equals(context.name())) {
        blank.add(self);
      } else if (peer != null && greeting != null && disagreement(name, greeting) == null) {
        if (greeting.roster().contains(self)) {
          context.requireSupport(greeting.founding());
          return meta.withRoster(greeting.roster(), greeting.founding());
        } else if (peer.cluster == 0 && greeting.roster().isEmpty()) {
          blank.add(new Member(name, peer.identity, ""));
          common = common.common(greeting.supports());
        }
      }
    }
    return blank.size() == context.listed().size() && parts.secondCluster.hasHeardOfNone()
        ? meta.withRoster(blank, common)
        : null;
  }

  private boolean isRecordedAlike(Signal.Greeting greeting) {
    return greeting.roster().equals(roster()) && greeting.founding().equals(version());
  }

  /** A founder that was wiped meanwhile will never record anything, and will be replaced. */
  private boolean isRecordedByAll() {
    boolean all = true;
    for (Member founder : roster()) {
      Peer peer = parts.peers.named(founder.name());
      if (peer != null && peer.cluster == cluster()) {
        return true;
      }
      all &=
          founder.name().equals(context.name())
              || (peer != null
                  && peer.cluster == 0
                  && peer.greeting != null
                  && (peer.identity != founder.identity() || isRecordedAlike(peer.greeting)));
    }
    return all;
  }

  private void found() {
    underWay = true;
    Epoch first = Epoch.first(cluster(), origin, roster(), version());
    Checkpoint header =
        Checkpoint.entering(first, Horizon.start(originTime), Baseline.NONE, parts.journal);
    Runnable enter =
        () -> {
          underWay = false;
          context.report(
              Event.FOUNDED, "founded the cluster of " + String.join(", ", first.names()));
          epochs.install(header, parts.applier.image());
        };
    parts.checkpoints.take(header, () -> establish(first, enter));
  }

  private long cluster() {
    long hash = 0;
    for (Member founder : roster()) {
      hash = Long.rotateLeft(hash, 29) * 0x9E3779B97F4A7C15L + founder.identity();
    }
    return hash | 1;
  }

  /** Whether this replica, which has no state, may copy the peer's and follow its cluster. */
  boolean mayJoinThrough(Peer peer) {
    Signal.Greeting greeting = Objects.requireNonNull(peer.greeting);
    return peer.standing.checkpointEpoch() >= 0
        && (roster().isEmpty() || peer.cluster != cluster())
        && (origin == 0 || origin == greeting.origin());
  }

  /** Notes on disk that there is a checkpoint, before anything relies on it. */
  void establish(Epoch epoch, Runnable then) {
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
  @Nullable String obstacle() {
    if (!roster().isEmpty()
        && parts.secondCluster.isTakenByOtherThan(cluster())
        && !parts.secondCluster.isWelcomeElsewhere(cluster())) {
      return "the witness knows a cluster that was founded with this list, and this blank replica waits for it; to start anew, give it a new witness or restore a backup";
    }
    for (Peer peer : parts.peers.all()) {
      String obstacle = peer.greeting == null ? null : obstacle(peer, peer.greeting);
      if (obstacle != null && peer.isReachable()) {
        return obstacle;
      }
    }
    return null;
  }

  private @Nullable String obstacle(Peer peer, Signal.Greeting greeting) {
    if (peer.cluster == 0) {
      boolean rival =
          !roster().isEmpty() && !greeting.roster().isEmpty() && !isRecordedAlike(greeting);
      boolean joining = parts.peers.all().stream().anyMatch(other -> other.cluster != 0);
      if (joining) {
        return null;
      }
      return rival
          ? "a directory was replaced while the cluster formed; empty them all and start again"
          : disagreement(peer.name, greeting);
    } else if (origin != 0 && origin != greeting.origin()) {
      return "this replica was restored from a backup, but %s runs a cluster that was not restored from the same one; to join it, empty this directory"
          .formatted(peer.name);
    }
    return greeting.welcome()
        ? null
        : "the cluster of %s has no member '%s'; add it with 'curia member add'"
            .formatted(peer.name, context.name());
  }

  private @Nullable String disagreement(String name, Signal.Greeting greeting) {
    if (!greeting.listed().equals(context.listed())) {
      return "%s was started with the members %s, and this replica with %s; give all the same names"
          .formatted(name, greeting.listed(), context.listed());
    }
    return greeting.origin() == origin
        ? null
        : "%s and this replica were not restored from the same backup; restore one file into an empty directory for each"
            .formatted(name);
  }

  /** Why this replica has no cluster yet. */
  String whyWaiting() {
    String obstacle = obstacle();
    if (obstacle != null) {
      return obstacle;
    }
    if (!meta.loss().isEmpty()) {
      return "this replica waits for the others to rebuild it, since " + meta.loss();
    }
    if (parts.peers.all().stream().anyMatch(peer -> peer.cluster != 0)) {
      return "this replica is copying the cluster's state";
    }
    List<String> absent = new ArrayList<>(context.listed());
    absent.remove(context.name());
    parts.peers.all().stream().filter(Peer::isReachable).forEach(peer -> absent.remove(peer.name));
    return absent.isEmpty()
        ? "the cluster is forming"
        : "this replica is blank, and waits for " + String.join(", ", absent);
  }
}
