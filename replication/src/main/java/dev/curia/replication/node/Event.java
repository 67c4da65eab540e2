package dev.curia.replication.node;

/** The kinds of things that a node reports. */
public enum Event {
  /** This replica founded the cluster, with the others. */
  FOUNDED,
  /** The members changed. */
  EPOCH_ENTERED,
  /** A peer stopped answering. */
  PEER_LOST,
  /** It answers again. */
  PEER_BACK,
  /** A checkpoint is durable. */
  CHECKPOINTED,
  /** This replica began to copy a peer's checkpoint. */
  SNAPSHOT_STARTED,
  /** It gave that copy up. */
  SNAPSHOT_ABANDONED,
  /** That copy replaced its state. */
  SNAPSHOT_INSTALLED,
  /** The witness let this replica go on alone. */
  TAKEOVER_WON,
  /** The witness let the other replica go on alone. */
  TAKEOVER_LOST,
  /** The witness confirmed a change of members. */
  CLOSE_WITNESSED,
  /** Something needs an operator. */
  WARNING,
  /** This replica is no longer a member and is not needed, so its host should stop it. */
  DISMISSED
}
