package dev.curia.diskpaxos.io;

import dev.curia.base.Linux;
import dev.curia.diskpaxos.layout.ClockReading;
import java.io.File;
import java.security.SecureRandom;
import java.util.UUID;

/** This host's name, and clocks that all its processes share. Off Linux, each stands alone. */
public final class LocalHost {

  private LocalHost() {}

  /** Kept apart so that a process that only wants the uptime does not pay for it. */
  private static final class Boot {
    static final long ID = Linux.IS_PRESENT ? linuxId() : new SecureRandom().nextLong();

    /** A time namespace shifts the clocks of a container within one boot. */
    private static long linuxId() {
      UUID boot = UUID.fromString(Linux.read("/proc/sys/kernel/random/boot_id").strip());
      String offsets = "/proc/self/timens_offsets";
      int shift = new File(offsets).canRead() ? Linux.read(offsets).hashCode() : 0;
      return boot.getMostSignificantBits() ^ boot.getLeastSignificantBits() ^ shift;
    }
  }

  public static ClockReading now() {
    return new ClockReading(Boot.ID, System.nanoTime(), System.currentTimeMillis());
  }

  /** Returns {@code host:pid}, without the name lookup that {@code InetAddress} would make. */
  public static String describeProcess() {
    String host = Linux.IS_PRESENT ? Linux.read("/proc/sys/kernel/hostname").strip() : "pid";
    return host.substring(0, Math.min(host.length(), 40)).replace(' ', '_')
        + ":"
        + ProcessHandle.current().pid();
  }
}
