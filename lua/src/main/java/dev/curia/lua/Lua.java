package dev.curia.lua;

import dev.curia.lua.host.Account;
import dev.curia.lua.host.CommandRunner;
import org.jspecify.annotations.Nullable;

/** Compiles and runs scripts, on one thread at a time. The engine is loaded at first use. */
public final class Lua {
  private final boolean isFirstVersion;
  private @Nullable Sandbox sandbox;

  /** An engine for the present language. */
  public Lua() {
    this(false);
  }

  private Lua(boolean isFirstVersion) {
    this.isFirstVersion = isFirstVersion;
  }

  /**
   * An engine that runs scripts as release 0.1.0 did: with no coroutines, {@code arg} or {@code
   * redis.acl_check_cmd}.
   */
  public static Lua ofFirstVersion() {
    return new Lua(true);
  }

  /**
   * Compiles a script, which may start with a {@code #!lua flags=...} line.
   *
   * @throws ScriptException if the text is malformed or too large
   */
  public Script compile(byte[] text) throws ScriptException {
    return new Script(text);
  }

  /**
   * Runs a script and returns its one encoded reply, which is an error if the script failed.
   *
   * @param seed where {@code math.random} starts
   * @param resp the protocol version of the reply, 2 or 3
   * @param shared is charged too, and what it throws comes out of this call
   */
  public byte[] run(
      Script script,
      byte[][] keys,
      byte[][] args,
      long seed,
      int resp,
      CommandRunner commands,
      Account shared) {
    if (sandbox == null) {
      sandbox = new Sandbox(isFirstVersion);
    }
    return sandbox.run(script, keys, args, seed, resp, commands, shared);
  }
}
