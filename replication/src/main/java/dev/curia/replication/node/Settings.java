package dev.curia.replication.node;

import java.util.SortedMap;

/**
 * How a replica was started.
 *
 * @param name its name
 * @param addresses every replica that it was told of, itself included
 * @param quorumWaitMicros how long a request waits for a quorum
 * @param announcement text for its peers to see
 * @param limits its sizes
 */
public record Settings(
    String name,
    SortedMap<String, String> addresses,
    long quorumWaitMicros,
    String announcement,
    Limits limits) {}
