package dev.curia.verification.trace;

import dev.curia.replication.caesar.model.Footprint;
import java.util.List;
import java.util.Map;

/**
 * One run of one epoch.
 *
 * @param name tells how to run it again
 * @param size the number of replicas
 * @param steps of all replicas, in the order in which they happened
 * @param footprints of the commands that were proposed, by id
 */
public record Trace(String name, int size, List<Step> steps, Map<Long, Footprint> footprints) {}
