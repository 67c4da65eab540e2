/** Turns what simulated replicas log and send into behaviours of {@code spec/Caesar.tla}. */
@NullMarked
package dev.curia.verification.trace;

import org.jspecify.annotations.NullMarked;
