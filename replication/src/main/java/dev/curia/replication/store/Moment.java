package dev.curia.replication.store;

import dev.curia.replication.machine.StateView;

/**
 * When a command or a query runs, as {@link StateView} tells it.
 *
 * @param nowMicros a time that has surely passed
 * @param latestMicros the latest that the time may be
 * @param version the cluster's version of the machine
 */
public record Moment(long nowMicros, long latestMicros, int version) {}
