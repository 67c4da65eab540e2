/** Runs whole clusters of the production node on one thread, under faults that a seed chooses. */
@NullMarked
package dev.curia.verification.simulator;

import org.jspecify.annotations.NullMarked;
