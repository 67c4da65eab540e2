package dev.curia.lua.vm;

/**
 * Carries what the host threw out of a script, so that it is not taken for a fault of the engine.
 */
public final class HostFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final RuntimeException thrown;

  public HostFailure(RuntimeException thrown) {
    super(null, thrown, false, false);
    this.thrown = thrown;
  }
}
