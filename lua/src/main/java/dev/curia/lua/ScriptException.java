package dev.curia.lua;

/** A text is not a valid script. The message is the whole error reply, one character a byte. */
public final class ScriptException extends Exception {
  private static final long serialVersionUID = 1;

  ScriptException(String error) {
    super(error, null, false, false);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
