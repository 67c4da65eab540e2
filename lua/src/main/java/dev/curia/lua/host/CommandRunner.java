package dev.curia.lua.host;

/** Runs the commands that a script sends through {@code redis.call} and {@code redis.pcall}. */
@FunctionalInterface
public interface CommandRunner {
  /**
   * Runs one command and returns its encoded reply. Neither side changes an array afterwards.
   *
   * <p>A {@link ScriptAbort} ends the script with that error. Any other exception ends it too, and
   * comes out of {@code Lua.run}.
   *
   * @param resp the protocol version of the reply, 2 or 3
   */
  byte[] call(byte[][] args, int resp);

  /** Whether the script's user may run the command. It throws as {@link #call} does. */
  default boolean mayCall(byte[][] args) {
    return true;
  }
}
