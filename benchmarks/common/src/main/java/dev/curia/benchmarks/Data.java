package dev.curia.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Random;

/** The keys and values that every system gets. */
public final class Data {
  public static final int KEY_BYTES = 16;
  public static final int VALUE_BYTES = 100;
  public static final int KEYS = Integer.getInteger("keys", 100_000);

  private static final byte[][] NAMES = new byte[KEYS][];
  private static final byte[][] VALUES = new byte[1024][VALUE_BYTES];

  static {
    for (int key = 0; key < KEYS; key++) {
      String digits = Integer.toString(key);
      NAMES[key] = ("/k" + "0".repeat(KEY_BYTES - 2 - digits.length()) + digits).getBytes(US_ASCII);
    }
    Random random = new Random(1);
    for (byte[] value : VALUES) {
      random.nextBytes(value);
    }
  }

  private Data() {}

  public static byte[] key(int key) {
    return NAMES[key];
  }

  /** Any of a thousand values. */
  public static byte[] value(int key) {
    return VALUES[(key + (int) System.nanoTime()) & (VALUES.length - 1)];
  }
}
