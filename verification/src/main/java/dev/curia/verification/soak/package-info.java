/** A long run of real replicas under load and faults. */
@NullMarked
package dev.curia.verification.soak;

import org.jspecify.annotations.NullMarked;
