package dev.curia.lua.host;

/** Ends a script with an error that {@code pcall} cannot catch. */
public final class ScriptAbort extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Takes the whole error, starting with its code, such as {@code ERR}. */
  public ScriptAbort(String error) {
    super(error, null, false, false);
  }
}
