package dev.curia.replication.machine;

import java.util.List;

/**
 * One replica's view of its cluster at one moment.
 *
 * @param name this replica's name
 * @param cluster the id of the cluster, or 0 until it is known
 * @param epoch the number of changes of members, witness or version so far
 * @param serving whether this replica votes and reaches a quorum
 * @param members every replica of the cluster, this one included, in order of name
 * @param decisions how this replica's own commands were decided since it started
 * @param keys the number of keys stored here
 * @param quorum how many voters must be up: a majority, or 1 of 2 with a witness that works
 * @param witnessed whether a witness lets either of two replicas go on alone
 * @param trouble why this replica does not serve, or empty
 * @param version the cluster's
 * @param witnessTrouble why the witness would not let each replica go on alone, or empty
 * @param diverged whether replicas were found to differ, and no majority agrees or a rebuild did
 *     not help
 * @param memory how near the data is to its limit
 * @param sessions the number of sessions stored here
 * @param timers the number of timers that are set here
 * @param longLinks whether members are so far apart that a conflict costs more than naming many
 *     keys
 */
public record Status(
    String name,
    long cluster,
    long epoch,
    boolean serving,
    List<Member> members,
    Decisions decisions,
    long keys,
    int quorum,
    boolean witnessed,
    String trouble,
    Version version,
    String witnessTrouble,
    boolean diverged,
    Memory memory,
    long sessions,
    long timers,
    boolean longLinks) {

  /** A clock that is further than this from the cluster's needs a person. */
  public static final long MAX_CLOCK_ERROR_MICROS = 1_000_000;

  /**
   * One replica of the cluster.
   *
   * @param name its name
   * @param address where this replica looks for it, as {@code HOST:PORT}
   * @param voting false while it joins, or is being rebuilt
   * @param reachable whether it answers
   * @param roundTripMicros the shortest recent round trip to it
   * @param listIsCurrent whether it was started with the present list of members
   * @param announcement the text that it was started with for its peers to see, if any
   * @param clockErrorMicros how far its clock is ahead of the cluster's
   * @param figures what it last said of itself
   * @param supports the latest version that it supports
   */
  public record Member(
      String name,
      String address,
      boolean voting,
      boolean reachable,
      long roundTripMicros,
      boolean listIsCurrent,
      String announcement,
      long clockErrorMicros,
      Figures figures,
      Version supports) {}

  /**
   * What a replica says of itself, a few times a second.
   *
   * @param backlog the batches that it knows of and has not run
   * @param keys the number of keys that it stores
   * @param dataBytes the heap that its data takes, by its machine's count if that keeps one
   * @param decisions how its own commands were decided since it started
   */
  public record Figures(long backlog, long keys, long dataBytes, Decisions decisions) {
    /** The figures of a replica that has not been heard. */
    public static final Figures NONE = new Figures(0, 0, 0, new Decisions(0, 0, 0, 0));
  }

  /**
   * Counts of commands by the way that their batch was decided.
   *
   * @param fast in one round trip
   * @param slow in two, at the first timestamp (phase 2)
   * @param retried in two, at a later timestamp (phase 3)
   * @param recovered by a recovery, at this replica or another
   */
  public record Decisions(long fast, long slow, long retried, long recovered) {}

  /**
   * The cluster's memory, which follows its smallest member.
   *
   * @param usedBytes what this replica's values, sessions and timers take
   * @param limitBytes what they may take
   * @param heapBytes the heap that the smallest member counts on
   * @param full whether requests have lately been refused for lack of room
   */
  public record Memory(long usedBytes, long limitBytes, long heapBytes, boolean full) {
    /** The memory of a cluster that has no limit. */
    public static final Memory UNLIMITED = new Memory(0, 1L << 60, 1L << 60, false);

    /**
     * The largest command that the smallest member can hold, in the several copies that it takes.
     */
    public int maxCommandBytes() {
      return (int) Math.min(64 << 20, heapBytes / 14);
    }
  }
}
