package dev.curia.redis.command;

import dev.curia.redis.lua.Lua;
import dev.curia.redis.lua.Script;
import dev.curia.redis.lua.ScriptException;
import dev.curia.redis.resp.ErrorReply;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** One replica's engine and its latest compiled scripts. No result depends on what it holds. */
final class Scripts {
  private static final int MAX_SCRIPTS = 1000;
  private static final int MAX_TEXT_BYTES = 4 << 20;

  final Lua lua = new Lua();
  private final Map<String, Script> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
  private long textBytes;

  Script compiled(String sha, Supplier<byte[]> text) {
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
    while (leastRecentFirst.size() >= MAX_SCRIPTS || textBytes > MAX_TEXT_BYTES) {
      textBytes -= oldest.next().text().length;
      oldest.remove();
    }
    leastRecentFirst.put(sha, script);
    textBytes += script.text().length;
    return script;
  }
}
