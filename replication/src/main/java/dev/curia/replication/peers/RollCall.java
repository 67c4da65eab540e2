package dev.curia.replication.peers;

import dev.curia.replication.journal.Journal;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.LogMark;
import dev.curia.replication.platform.Context;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether this replica's directory has gone back in time, as when it is restored from a
 * copy. The directory is then whole, and only a peer that heard of a later log can tell.
 *
 * <p>So a restarted replica takes no part until every peer has answered, or has had time to. One
 * answer is not enough: the peer that gives it may have been down when the forgotten votes were
 * cast.
 */
public final class RollCall {
  /** How much longer to wait for a peer whose link is up. */
  private static final int CONNECTED_FACTOR = 5;

  private final Context context;
  private final Peers peers;
  private final Journal journal;
  private long waitedMicros;
  private long tickMicros;
  private @Nullable Peer accuser;

  public RollCall(Context context, Peers peers, Journal journal) {
    this.context = context;
    this.peers = peers;
    this.journal = journal;
  }

  /** Whether the wait is over. A pause of our own does not count towards it. */
  public boolean tick(@Nullable Epoch epoch, long ownPauseMicros) {
    long now = context.nowMicros();
    waitedMicros += tickMicros == 0 ? 0 : Math.max(0, now - tickMicros - ownPauseMicros);
    tickMicros = now;
    long longestTrip = peers.all().stream().mapToLong(Peer::distanceMicros).max().orElse(0);
    long patienceMicros = context.limits().rollCallMicros() + 4 * longestTrip;
    return Stream.concat(
            context.listed().stream(), epoch == null ? Stream.of() : epoch.names().stream())
        .allMatch(
            name -> name.equals(context.name()) || isDoneWith(peers.named(name), patienceMicros));
  }

  private boolean isDoneWith(@Nullable Peer peer, long patienceMicros) {
    if (peer == null) {
      return waitedMicros >= patienceMicros;
    }
    return peer.hasAnswered()
        || waitedMicros >= (peer.isConnected() ? CONNECTED_FACTOR : 1) * patienceMicros;
  }

  /** Checks what a peer remembers of this replica's log. A late answer still counts. */
  public void check(Peer peer, LogMark heard) {
    if (journal.ownMark().hasForgotten(heard)) {
      accuse(peer);
    }
  }

  public void accuse(Peer peer) {
    accuser = peer;
  }

  /** The peer that knows of something that this replica has forgotten, if any. */
  public @Nullable Peer accuser() {
    return accuser;
  }
}
