package dev.curia.replication.platform;

/** The kinds of things that a node reports. */
public enum Event {
  /** This replica has read its directory. */
  OPENED,
  /** This replica founded the cluster, with the others. */
  FOUNDED,
  /** The members, the witness or the version changed. */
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
  /** The two replicas confirmed a change to each other, without the witness. */
  CLOSE_AGREED,
  /** The witness works again. */
  WITNESS_BACK,
  /** The witness has stopped working. */
  WITNESS_LOST,
  /** This replica's state is equal to a majority's. */
  VERIFIED,
  /** Replicas' states differ. */
  DIVERGED,
  /** This replica cannot trust its files, and starts again from nothing under a new identity. */
  REBUILDING,
  /** Requests are refused, since the data is at its limit. */
  MEMORY_FULL,
  /** None has been for a while. */
  MEMORY_FREE,
  /** Something needs an operator. */
  WARNING,
  /** This replica is no longer a member and is not needed, so its host should stop it. */
  DISMISSED
}
