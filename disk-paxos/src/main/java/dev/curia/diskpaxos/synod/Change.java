package dev.curia.diskpaxos.synod;

import org.jspecify.annotations.Nullable;

/**
 * What a caller wants done to a register. It is asked once for each version that the call meets,
 * and a later version may already hold its earlier answer, decided by another process.
 */
@FunctionalInterface
public interface Change {
  Change READ = current -> null;

  /** Returns the value to follow {@code current}, or null to leave the register alone. */
  @Nullable Value after(Value current);
}
