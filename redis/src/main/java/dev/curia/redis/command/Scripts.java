package dev.curia.redis.command;

import dev.curia.lua.Lua;
import dev.curia.lua.Script;
import dev.curia.lua.ScriptException;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import dev.curia.replication.server.Room;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** One replica's engine and its latest compiled scripts. No result depends on what it holds. */
public final class Scripts {
  private static final int MAX_SCRIPTS = 1000;
  private static final int MAX_TEXT_BYTES = 4 << 20;

  /** Compiled, a script takes up to a dozen times its text. */
  private static final int HEAP_PER_TEXT_BYTE = 256;

  private static final int COMPILING_BYTES = 16;
  private static final int COMPILING_COST = 20;

  /** So many runs within its keys, and a script is no longer expected to leave them. */
  private static final int RUNS_TO_FORGET = 32;

  private final Lua lua = new Lua();
  private final Lua firstLua = Lua.ofFirstVersion();
  private final Map<String, Script> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
  private long textBytes;

  /**
   * The scripts that have lately reached beyond their keys, with the runs until that is forgotten.
   */
  private final Map<Key, Integer> straying = new LinkedHashMap<>();

  private long maxTextBytes = MAX_TEXT_BYTES;
  private String lastSha = "";

  void startUnit(Room room) {
    maxTextBytes = Math.min(MAX_TEXT_BYTES, room.heapBytes() / HEAP_PER_TEXT_BYTE);
    lastSha = "";
  }

  public Lua lua(boolean isFirstVersion) {
    return isFirstVersion ? firstLua : lua;
  }

  /**
   * Replicas differ in what they hold, so all are charged as if it had to be compiled, unless it
   * just was.
   */
  public Script compiled(String sha, int length, Supplier<byte[]> text, Budget budget) {
    if (!sha.equals(lastSha)) {
      long borrowed = budget.borrowedBytes();
      budget.spend((long) COMPILING_COST * Math.min(length, Script.MAX_BYTES));
      budget.borrow((long) COMPILING_BYTES * Math.min(length, Script.MAX_BYTES / 2));
      budget.giveBack(borrowed);
    }
    Script script = compiled(sha, text);
    lastSha = sha;
    return script;
  }

  private Script compiled(String sha, Supplier<byte[]> text) {
    Script script = leastRecentFirst.get(sha);
    if (script != null) {
      return script;
    }
    try {
      script = lua.compile(text.get());
    } catch (ScriptException invalid) {
      throw new ErrorReply(String.valueOf(invalid.getMessage()));
    }
    Iterator<Script> oldest = leastRecentFirst.values().iterator();
    while (leastRecentFirst.size() >= MAX_SCRIPTS || textBytes > maxTextBytes) {
      textBytes -= oldest.next().text().length;
      oldest.remove();
    }
    leastRecentFirst.put(sha, script);
    textBytes += script.text().length;
    return script;
  }

  /** Whether a unit with the script of this key had better say all keys at once. */
  public boolean strays(Key script) {
    return straying.containsKey(script);
  }

  public void ran(Script script, boolean strayed) {
    if (strayed) {
      straying.put(StoredKeys.script(script.sha()), RUNS_TO_FORGET);
      if (straying.size() > MAX_SCRIPTS) {
        straying.remove(straying.keySet().iterator().next());
      }
    } else if (!straying.isEmpty()) {
      straying.computeIfPresent(
          StoredKeys.script(script.sha()), (_, left) -> left > 1 ? left - 1 : null);
    }
  }
}
