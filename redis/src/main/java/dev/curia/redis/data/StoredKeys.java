package dev.curia.redis.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.replication.machine.Key;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Set;

/**
 * The keys under which things are stored. A client's key is stored as it is, unless it starts with
 * the byte 0xFF, which is then doubled. That leaves the other keys that start with it to the
 * server.
 */
public final class StoredKeys {
  private static final byte ESCAPE = (byte) 0xFF;
  private static final byte[] FIRST_INTERNAL = {ESCAPE};
  private static final byte[] FIRST_ESCAPED = {ESCAPE, ESCAPE};

  /** The hash of what CONFIG SET has set. */
  public static final Key SETTINGS = internal("settings");

  /** The nonce of the last unit that had a turn to itself. */
  public static final Key TURN = internal("turn");

  private static final String SCRIPT_PREFIX = "script:";
  private static final byte[] FIRST_SCRIPT = internal(SCRIPT_PREFIX).toBytes();
  private static final byte[] PAST_SCRIPTS = internal("script;").toBytes();

  private StoredKeys() {}

  /** The stored key for a client's key. It may share the array. */
  public static Key of(byte[] array, int offset, int length) {
    if (length == 0 || array[offset] != ESCAPE) {
      return Key.wrap(array, offset, length);
    }
    byte[] escaped = new byte[length + 1];
    escaped[0] = ESCAPE;
    System.arraycopy(array, offset, escaped, 1, length);
    return Key.wrap(escaped);
  }

  /** The client's key for a stored key. */
  public static byte[] name(Key key) {
    byte[] bytes = key.toBytes();
    return bytes.length > 0 && bytes[0] == ESCAPE
        ? Arrays.copyOfRange(bytes, 1, bytes.length)
        : bytes;
  }

  /** The key of the script with this digest. */
  public static Key script(String sha) {
    return internal(SCRIPT_PREFIX + sha);
  }

  static boolean isScript(Key key) {
    return key.compareBytes(FIRST_SCRIPT) >= 0 && key.compareBytes(PAST_SCRIPTS) < 0;
  }

  static boolean isInternal(Key key) {
    return key.compareBytes(FIRST_INTERNAL) >= 0 && key.compareBytes(FIRST_ESCAPED) < 0;
  }

  static Set<Key> internalAmong(NavigableSet<Key> keys) {
    return keys.subSet(Key.wrap(FIRST_INTERNAL), Key.wrap(FIRST_ESCAPED));
  }

  private static Key internal(String name) {
    return Key.wrap(("\u00FF" + name).getBytes(ISO_8859_1));
  }
}
