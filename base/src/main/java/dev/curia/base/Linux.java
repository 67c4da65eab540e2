package dev.curia.base;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** What Linux tells about the host. */
public final class Linux {
  /** Whether this is Linux. */
  public static final boolean IS_PRESENT = new File("/proc/uptime").canRead();

  private Linux() {}

  /** Counts the time that the host spends suspended, as a lease must. It ticks every 10 ms. */
  public static long uptimeMillis() {
    if (!IS_PRESENT) {
      return System.nanoTime() / 1_000_000;
    }
    String text = read("/proc/uptime");
    return Math.round(1000 * Double.parseDouble(text.substring(0, text.indexOf(' '))));
  }

  /**
   * The start of a file. It uses a stream, because a channel would fail on an interrupted thread.
   */
  public static String read(String path) {
    try (InputStream in = new FileInputStream(path)) {
      return new String(in.readNBytes(128), StandardCharsets.US_ASCII);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
