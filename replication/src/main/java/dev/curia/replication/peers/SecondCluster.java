package dev.curia.replication.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.replication.log.Checksums;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.wire.PeerMessage;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a wiped replica that is started with an outdated list from founding a second cluster. Say a
 * ran alone, b was added, and a is wiped and started with the list of a alone: all its founders are
 * blank, just as on the first day.
 *
 * <p>It first listens, since the cluster's other members keep dialing it. They may be down, so a
 * lone founder also asks its witness whether this list has founded a cluster before. If neither
 * could tell it, it stops serving as soon as the first cluster finds it.
 */
public final class SecondCluster {
  /** One lost disk is enough for a list of one to be all blank, so it listens for longer. */
  private static final int LONE_FACTOR = 4;

  private static final long RETRY_MICROS = 200_000;

  private final Context context;
  private final Peers peers;
  private final WitnessWatch witness;
  private final long listenUntilMicros;
  private boolean asking;
  private long notBeforeMicros;
  private long askedStore;

  /** The cluster that the witness has under this replica's list, or 0. */
  private long registered;

  private @Nullable String rival;

  public SecondCluster(Context context, Peers peers, WitnessWatch witness) {
    this.context = context;
    this.peers = peers;
    this.witness = witness;
    long factor = context.listed().size() == 1 ? LONE_FACTOR : 1;
    this.listenUntilMicros = context.nowMicros() + factor * context.limits().listenMicros();
  }

  /** Whether this replica has listened, and no cluster has a place for it. */
  public boolean hasHeardOfNone() {
    return context.nowMicros() >= listenUntilMicros && !isWelcomeElsewhere(0);
  }

  public boolean isWelcomeElsewhere(long own) {
    return peers.all().stream()
        .anyMatch(peer ->
            peer.cluster != 0 && peer.cluster != own && (peer.info == null || peer.info.welcome()));
  }

  /**
   * Offers the cluster to the witness as this list's one, and tells whether it is, or need not be.
   */
  public boolean register(long cluster) {
    if (!witness.isConfigured() || context.listed().size() > 1) {
      return true;
    }
    long store = witness.storeId();
    if (store > 0 && store != askedStore && !asking && context.nowMicros() >= notBeforeMicros) {
      asking = true;
      byte[] list = context.settings().addresses().toString().getBytes(UTF_8);
      // The ids of clusters, which name the other registers, are odd.
      long name = Integer.toUnsignedLong(Checksums.of(list, 0, list.length)) << 1;
      witness.agree(store, name, 0, cluster, agreed -> answered(store, agreed));
    }
    return registered == cluster;
  }

  private void answered(long store, long agreed) {
    asking = false;
    notBeforeMicros = context.nowMicros() + RETRY_MICROS;
    if (agreed != Platform.Witness.SILENT) {
      askedStore = store;
      registered = agreed;
    }
  }

  /** Whether the witness knows another cluster that this list has founded. */
  public boolean isTakenByOtherThan(long cluster) {
    return registered != 0 && registered != cluster;
  }

  /**
   * Looks at the {@code PeerInfo} of another cluster. A restored cluster is meant to replace its
   * source, and one whose addresses are mixed up has members of the same names.
   */
  public void onStranger(Epoch own, String from, PeerMessage.PeerInfo info) {
    if (rival == null
        && own.origin() == 0
        && own.named(from) == null
        && info.welcome()
        && info.listed().containsAll(own.names())) {
      rival =
          "this replica founded a second cluster, while that of %s counts it as a member; to join that one, empty this directory and start it with the members %s"
              .formatted(from, info.listed());
      context.warn(rival);
    }
  }

  /** Why this replica must not serve, if the first cluster has found it. */
  public @Nullable String rival() {
    return rival;
  }
}
