package dev.curia.replication.caesar;

import java.util.Arrays;

/** The protocol's delays, worked out from what is measured. Nothing here bears on safety. */
public final class Timing {
  /** The shortest silence after which a replica is suspected. */
  public static final long MIN_SUSPICION_MICROS = 50_000;

  private static final long MAX_HOLD_MICROS = 100_000;

  private static final long LONG_LINK_MICROS = 10_000;
  private static final long MIN_RECOVERY_MICROS = 20_000;
  private static final long MIN_LAST_VOTE_WAIT_MICROS = 500;
  private static final long MIN_FOLD_MICROS = 2_000;

  private final Quorums quorums;
  private final Conditions conditions;
  private long longestLink;
  private long fastQuorumLink;
  private long majorityLink;
  private long meanLink;

  private long slowestRoundTrip;
  private int live;
  private int liveReplicas;

  Timing(Quorums quorums, Conditions conditions) {
    this.quorums = quorums;
    this.conditions = conditions;
  }

  /** Takes new measurements, of the replicas that are not suspected. */
  void refresh() {
    long[] links = new long[quorums.size()];
    live = 0;
    liveReplicas = 0;
    slowestRoundTrip = 0;
    for (int replica = 0; replica < links.length; replica++) {
      if (replica == quorums.self()) {
        links[live++] = 0;
      } else if (!conditions.suspected(replica)) {
        liveReplicas |= 1 << replica;
        links[live++] = conditions.distanceMicros(replica);
        slowestRoundTrip = Math.max(slowestRoundTrip, conditions.roundTripMicros(replica));
      }
    }
    Arrays.sort(links, 0, live);
    longestLink = links[Math.max(0, live - 1)];
    fastQuorumLink = links[Math.max(0, Math.min(live, quorums.fast()) - 1)];
    majorityLink = links[Math.max(0, Math.min(live, quorums.majority()) - 1)];
    meanLink = Arrays.stream(links).sum() / Math.max(1, live);
  }

  /** The peers that are not suspected. */
  int livePeers() {
    return liveReplicas;
  }

  boolean majorityIsLive() {
    return live >= quorums.majority();
  }

  /** Whether links are long enough that waiting, holding and a lead pay for themselves. */
  public boolean isWan() {
    return longestLink >= LONG_LINK_MICROS;
  }

  /** The round trip to the nearest fast quorum. */
  public long fastQuorumMicros() {
    return fastQuorumLink;
  }

  /** The mean time of a write at all replicas, if this one proposed them all. */
  public long sequencedMicros() {
    return meanLink
        + (live < quorums.fast() ? 2 * majorityLink : Math.min(fastQuorumLink, 2 * majorityLink));
  }

  /** About the time of a write here that has to wait for the farthest replica's decision. */
  public long contendedMicros() {
    return fastQuorumLink + longestLink / 2;
  }

  /** How far ahead of the clock to set t0, so that it is still to come when voters see it. */
  long leadMicros(boolean contended) {
    return Math.min(maxHoldMicros(), (contended ? longestLink : fastQuorumLink) / 2 + 1_000);
  }

  /** The longest that a voter holds its vote until t0. */
  long maxHoldMicros() {
    return isWan() ? Math.min(MAX_HOLD_MICROS, conditions.voteDelayMicros()) : 0;
  }

  /** How long a voter waits for a permit before it rejects. */
  long waitMicros() {
    return isWan() ? Math.min(2 * longestLink, conditions.voteDelayMicros()) : 0;
  }

  /** How long a held decision waits for the last vote before it is synced. */
  long lastVoteWaitMicros() {
    return isWan() || live < quorums.size()
        ? 0
        : MIN_LAST_VOTE_WAIT_MICROS + conditions.syncMicros();
  }

  /** How long a decided command keeps its own footprint in the index. */
  long foldMicros() {
    return Math.max(MIN_FOLD_MICROS, 2 * longestLink);
  }

  /** How long a message that was sent may still be on its way. */
  long transitMicros() {
    return slowestRoundTrip + 5_000;
  }

  /** Twice what a recovery should take: two round trips and three syncs. */
  long recoveryMicros() {
    return Math.max(MIN_RECOVERY_MICROS, 4 * slowestRoundTrip + 6 * conditions.syncMicros());
  }

  /** How long a live proposer gets to decide its command. */
  public long patienceMicros() {
    return Math.max(MIN_SUSPICION_MICROS, 4 * slowestRoundTrip) + recoveryMicros() + waitMicros();
  }
}
