package dev.curia.redis.rdb;

import com.github.snksoft.crc.CRC;
import org.jspecify.annotations.Nullable;

/**
 * Whose RDB it is. Redis and Valkey have given the same numbers to different things since version
 * 11.
 */
public enum Format {
  /** Redis 7.2 and later, and every Valkey. It has no deadlines for the fields of a hash. */
  REDIS_7_2(11),
  REDIS_7_4(12),
  VALKEY_9(80);

  private static final int LAST_OF_REDIS = 17;
  private static final int LAST_OF_VALKEY = 81;

  /** The checksum of files and of payloads, which Redis calls CRC-64/Jones. */
  public static final CRC CHECKSUM =
      new CRC(new CRC.Parameters(64, 0xad93d23594c935a9L, 0, true, true, 0));

  public final int version;

  Format(int version) {
    this.version = version;
  }

  /** The format by which to read this version, if it is known. */
  public static @Nullable Format of(int version) {
    if (version >= VALKEY_9.version) {
      return version <= LAST_OF_VALKEY ? VALKEY_9 : null;
    }
    return version <= REDIS_7_2.version ? REDIS_7_2 : version <= LAST_OF_REDIS ? REDIS_7_4 : null;
  }
}
