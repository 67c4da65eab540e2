/** Clusters of real {@code curia server} processes, the faults they can suffer, and their load. */
@NullMarked
package dev.curia.verification.cluster;

import org.jspecify.annotations.NullMarked;
