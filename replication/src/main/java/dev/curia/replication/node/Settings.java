package dev.curia.replication.node;

import java.util.Set;
import java.util.SortedMap;

/**
 * How a replica was started.
 *
 * @param name its name
 * @param addresses every replica that it was told of, itself included
 * @param quorumWaitMicros how long a request waits for a quorum
 * @param announcement text for its peers to see
 * @param limits its sizes
 * @param capacity its memory
 * @param skipped the commands that it must not run
 * @param release the latest of Curia's versions that it uses; a simulation also runs earlier ones
 */
public record Settings(
    String name,
    SortedMap<String, String> addresses,
    long quorumWaitMicros,
    String announcement,
    Limits limits,
    Capacity capacity,
    Set<CommandName> skipped,
    int release) {
  /** The latest version of Curia's formats and rules, all of which this release supports. */
  public static final int NEWEST = 2;
}
