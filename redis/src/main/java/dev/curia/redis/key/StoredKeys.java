package dev.curia.redis.key;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.replication.machine.Key;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Set;

/**
 * The keys under which things are stored. A client's key in database 0 is stored as it is, unless
 * it starts with the byte 0xFF, which is then doubled. In another database it follows 0xFF and the
 * database's number. That leaves the other keys that start with 0xFF to the server.
 */
public final class StoredKeys {
  public static final int DATABASES = 16;

  private static final byte ESCAPE = (byte) 0xFF;
  private static final byte[] FIRST_INTERNAL = {ESCAPE, DATABASES};
  private static final byte[] FIRST_ESCAPED = {ESCAPE, ESCAPE};
  private static final byte[][] PREFIXES = new byte[DATABASES][];

  static {
    Arrays.setAll(PREFIXES, database -> new byte[] {ESCAPE, (byte) database});
  }

  /** The hash of what CONFIG SET has set, and of the users. */
  public static final Key SETTINGS = internal("settings");

  /** The nonce of the last unit that had a turn to itself. */
  public static final Key TURN = internal("turn");

  private static final String SUBSCRIBERS_TAG = "{subscribers}";

  /** The hash of the replicas that have subscribers. Their counts share its slot. */
  public static final Key SUBSCRIBERS = internal(SUBSCRIBERS_TAG);

  private static final String SCRIPT_PREFIX = "script:";
  private static final byte[] FIRST_SCRIPT = internal(SCRIPT_PREFIX).toBytes();
  private static final byte[] PAST_SCRIPTS = internal("script;").toBytes();

  private StoredKeys() {}

  /** The stored key for a client's key. It may share the array. */
  public static Key of(int database, byte[] array, int offset, int length) {
    if (database == 0 && (length == 0 || array[offset] != ESCAPE)) {
      return Key.wrap(array, offset, length);
    }
    int prefixBytes = database == 0 ? 1 : 2;
    byte[] stored = Arrays.copyOf(PREFIXES[database], prefixBytes + length);
    System.arraycopy(array, offset, stored, prefixBytes, length);
    return Key.wrap(stored);
  }

  public static Key of(int database, byte[] name) {
    return of(database, name, 0, name.length);
  }

  /** The client's key for a stored key. */
  public static byte[] name(Key key) {
    byte[] bytes = key.toBytes();
    return bytes.length > 0 && bytes[0] == ESCAPE
        ? Arrays.copyOfRange(bytes, bytes[1] == ESCAPE ? 1 : 2, bytes.length)
        : bytes;
  }

  /** The database of a client's key. */
  public static int database(Key key) {
    int database = 0;
    while (database < DATABASES - 1 && key.compareBytes(PREFIXES[database + 1]) >= 0) {
      database++;
    }
    return database == DATABASES - 1 && key.compareBytes(FIRST_INTERNAL) >= 0 ? 0 : database;
  }

  /** The key of the script with this digest. */
  public static Key script(String sha) {
    return internal(SCRIPT_PREFIX + sha);
  }

  /** The key of one replica's counts of subscribers, for one kind of topic. */
  public static Key subscribers(char kind, Key replica) {
    return internal(SUBSCRIBERS_TAG + kind + replica);
  }

  /** A key with no value, on which the units of one connection that publish conflict. */
  public static Key publisher(long connection) {
    return internal("publisher:" + connection);
  }

  public static boolean isScript(Key key) {
    return key.compareBytes(FIRST_SCRIPT) >= 0 && key.compareBytes(PAST_SCRIPTS) < 0;
  }

  public static boolean isInternal(Key key) {
    return key.compareBytes(FIRST_INTERNAL) >= 0 && key.compareBytes(FIRST_ESCAPED) < 0;
  }

  public static Set<Key> internalAmong(NavigableSet<Key> keys) {
    return keys.subSet(Key.wrap(FIRST_INTERNAL), Key.wrap(FIRST_ESCAPED));
  }

  private static Key internal(String name) {
    return Key.wrap(("\u00FF" + name).getBytes(ISO_8859_1));
  }
}
