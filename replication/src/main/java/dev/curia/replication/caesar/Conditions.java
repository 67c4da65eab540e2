package dev.curia.replication.caesar;

/** What is measured of the surroundings. It steers speed only: safety holds whatever it says. */
public interface Conditions {
  /** A clock that never goes back. */
  long nowMicros();

  /** The time since 1970 that a majority has reached. */
  long clusterMicros();

  /** Whether the replica seems unable to answer. */
  boolean suspected(int replica);

  /** The shortest recent round trip to the replica: the length of the link. */
  long distanceMicros(int replica);

  /** The usual round trip to the replica, queues included. */
  long roundTripMicros(int replica);

  /** How long a sync takes here. */
  long syncMicros();

  /** The longest that a vote may be put off, by a hold or by a wait. */
  long voteDelayMicros();
}
