package dev.curia.replication.model;

import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * How a replica was started.
 *
 * @param name its name
 * @param addresses every replica that it was told of, itself included
 * @param quorumWaitMicros how long a request waits for a quorum
 * @param outcomeWaitMicros how long one that is already proposed does
 * @param sessionTimeoutMicros how long an idle session is kept, or 0 for no limit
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
    long outcomeWaitMicros,
    long sessionTimeoutMicros,
    String announcement,
    Limits limits,
    Capacity capacity,
    Set<CommandName> skipped,
    int release) {
  /** The latest version of Curia's formats and rules, all of which this release supports. */
  public static final int NEWEST = 2;

  /** These settings, with this replica at another address. */
  public Settings at(String address) {
    SortedMap<String, String> all = new TreeMap<>(addresses);
    all.put(name, address);
    return new Settings(
        name,
        all,
        quorumWaitMicros,
        outcomeWaitMicros,
        sessionTimeoutMicros,
        announcement,
        limits,
        capacity,
        skipped,
        release);
  }

  /** These settings, with other limits. */
  public Settings with(Limits others) {
    return new Settings(
        name,
        addresses,
        quorumWaitMicros,
        outcomeWaitMicros,
        sessionTimeoutMicros,
        announcement,
        others,
        capacity,
        skipped,
        release);
  }
}
