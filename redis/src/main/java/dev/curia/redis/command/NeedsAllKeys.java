package dev.curia.redis.command;

/**
 * A script has reached for a key that its unit did not declare, so the unit must come again with
 * all.
 */
public final class NeedsAllKeys extends RuntimeException {
  private static final long serialVersionUID = 1;

  public NeedsAllKeys() {
    super(null, null, false, false);
  }
}
