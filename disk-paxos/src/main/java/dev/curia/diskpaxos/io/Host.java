package dev.curia.diskpaxos.io;

import dev.curia.diskpaxos.layout.Stamp;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.UUID;

/** This host's name, and clocks that all its processes share. Off Linux, each stands alone. */
public final class Host {
  private static final boolean LINUX = new File("/proc/uptime").canRead();

  private Host() {}

  /** Kept apart so that a process that only wants the uptime does not pay for it. */
  private static final class Boot {
    static final long ID = LINUX ? linuxId() : new SecureRandom().nextLong();

    /** A time namespace shifts the clocks of a container within one boot. */
    private static long linuxId() {
      UUID boot = UUID.fromString(read("/proc/sys/kernel/random/boot_id").strip());
      String offsets = "/proc/self/timens_offsets";
      int shift = new File(offsets).canRead() ? read(offsets).hashCode() : 0;
      return boot.getMostSignificantBits() ^ boot.getLeastSignificantBits() ^ shift;
    }
  }

  public static Stamp now() {
    return new Stamp(Boot.ID, System.nanoTime(), System.currentTimeMillis());
  }

  /** Counts the time that the host spends suspended, as a lease must. It ticks every 10 ms. */
  public static long uptimeMillis() {
    if (!LINUX) {
      return System.nanoTime() / 1_000_000;
    }
    String text = read("/proc/uptime");
    return Math.round(1000 * Double.parseDouble(text.substring(0, text.indexOf(' '))));
  }

  /** Returns {@code host:pid}, without the name lookup that {@code InetAddress} would make. */
  public static String describeProcess() {
    String host = LINUX ? read("/proc/sys/kernel/hostname").strip() : "pid";
    return host.substring(0, Math.min(host.length(), 40)) + ":" + ProcessHandle.current().pid();
  }

  /** A stream, because a channel would fail on an interrupted thread. */
  private static String read(String path) {
    try (InputStream in = new FileInputStream(path)) {
      return new String(in.readNBytes(128), StandardCharsets.US_ASCII);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
