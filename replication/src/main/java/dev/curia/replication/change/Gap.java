package dev.curia.replication.change;

/** Why a listener is not told of some changes. */
public enum Gap {
  /** The replica has started from a stored state, which holds the changes before it. */
  START,
  /** The replica fell behind, and has copied a peer's state. */
  SNAPSHOT,
  /** The listener was too slow, and the changes that waited for it were dropped. */
  OVERFLOW,
  /** A command has removed every key. */
  CLEAR
}
