package dev.curia.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.lua.compiler.Source;
import dev.curia.lua.library.RedisLibrary;
import dev.curia.lua.vm.Code;
import java.util.HashSet;
import java.util.Set;

/** A compiled script. */
public final class Script {
  /** The most bytes in a script. */
  public static final int MAX_BYTES = Source.MAX_BYTES;

  private static final Set<String> FLAGS =
      Set.of("no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys");

  private final byte[] text;
  private final String sha;
  private final Set<String> flags = new HashSet<>();
  private final Code code;

  /** The same, unless the text has a function that uses Lua 5.1's {@code arg}. */
  private final Code firstCode;

  Script(byte[] text) throws ScriptException {
    this.text = text;
    try {
      Source source = new Source(text, "user_script");
      if (hasShebang()) {
        readShebang();
      }
      firstCode = source.compile();
      code = source.withArgTables(firstCode);
    } catch (Source.Invalid invalid) {
      throw new ScriptException("ERR Error compiling script (new function): " + invalid.reason());
    }
    sha = sha(text);
  }

  /** The name of a script with this text: its SHA-1 in lower-case hexadecimal. */
  public static String sha(byte[] text) {
    return RedisLibrary.shaOf(text);
  }

  /** This script's name for EVALSHA. */
  public String sha() {
    return sha;
  }

  /** The text that was compiled, which the caller must not change. */
  public byte[] text() {
    return text;
  }

  /** Whether the script starts with {@code #!lua}, and so declares its flags. */
  public boolean hasShebang() {
    return text.length > 1 && text[0] == '#' && text[1] == '!';
  }

  /** Whether the script declares {@code no-writes}. */
  public boolean readOnly() {
    return flags.contains("no-writes");
  }

  /** Whether the script declares {@code allow-oom}. */
  public boolean allowsOom() {
    return flags.contains("allow-oom");
  }

  Code code(boolean isFirstVersion) {
    return isFirstVersion ? firstCode : code;
  }

  private void readShebang() throws ScriptException {
    String whole = new String(text, ISO_8859_1);
    int end = whole.indexOf('\n');
    if (end < 0) {
      throw new ScriptException("ERR Invalid script shebang");
    }
    String[] words = whole.substring(0, end).strip().split("\\s+", -1);
    if (!words[0].equalsIgnoreCase("#!lua")) {
      throw new ScriptException("ERR Unexpected engine in script shebang: " + words[0]);
    }
    for (int i = 1; i < words.length; i++) {
      if (!words[i].startsWith("flags=")) {
        throw new ScriptException("ERR Unknown lua shebang option: " + words[i]);
      }
      for (String flag : words[i].substring("flags=".length()).split(",", -1)) {
        if (!flag.isEmpty() && !FLAGS.contains(flag)) {
          throw new ScriptException("ERR Unexpected flag in script shebang: " + flag);
        }
        flags.add(flag);
      }
    }
  }
}
