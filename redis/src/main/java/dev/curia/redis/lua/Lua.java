package dev.curia.redis.lua;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.OverBudget;
import org.jspecify.annotations.Nullable;

/** Compiles and runs scripts, on one thread at a time. The engine is loaded at first use. */
public final class Lua {
  private @Nullable Sandbox sandbox;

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
   * @param shared is charged too, and its {@link OverBudget} comes out of this call
   */
  public byte[] run(
      Script script,
      byte[][] keys,
      byte[][] args,
      long seed,
      int resp,
      Commands commands,
      Budget shared) {
    if (sandbox == null) {
      sandbox = new Sandbox();
    }
    // The interpreter rewrites instructions as it goes, so two threads may not share them.
    synchronized (script) {
      return sandbox.run(script, keys, args, seed, resp, commands, shared);
    }
  }
}
