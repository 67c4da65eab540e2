package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Message;

/**
 * The replicas of an epoch, numbered from 0. A set of replicas is a bit mask.
 *
 * @param size how many vote
 * @param self this replica's number, or {@link #FOLLOWER}
 */
public record Quorums(int size, int self) {
  /** The number of a replica that only learns decisions. */
  public static final int FOLLOWER = -1;

  /** The size of a majority. */
  public int majority() {
    return size / 2 + 1;
  }

  /** All but one, so that any majority can tell whether a fast decision was possible. */
  int fast() {
    return Math.max(majority(), size - 1);
  }

  /** Whether this replica votes. */
  public boolean voting() {
    return self != FOLLOWER;
  }

  boolean isMajority(int replicas) {
    return Integer.bitCount(replicas) >= majority();
  }

  /** This replica's lowest ballot above the given one. */
  long ballotAbove(long ballot) {
    return (ballot / size + 1) * size + self;
  }

  void sendToOthers(Effects effects, Message message) {
    for (int replica = 0; replica < size; replica++) {
      if (replica != self) {
        effects.send(replica, message);
      }
    }
  }
}
