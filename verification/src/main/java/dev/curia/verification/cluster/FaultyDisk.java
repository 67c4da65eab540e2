package dev.curia.verification.cluster;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** A replica's disk, made slow or full by {@code disk-faults.c}. It needs a C compiler. */
public final class FaultyDisk {
  private final Path slow;
  private final Path full;

  /** Takes effect at the server's next start. */
  public FaultyDisk(Server server) throws IOException {
    Path library = server.data().resolveSibling(server + "-faults.so");
    Path source =
        Path.of(System.getProperty("curia.root"), "verification/src/main/c/disk-faults.c");
    var compiler =
        new ProcessBuilder("cc", "-shared", "-fPIC", "-o", "" + library, "" + source, "-ldl");
    if (compiler.inheritIO().start().onExit().join().exitValue() != 0) {
      throw new IOException("cannot compile " + source);
    }
    slow = library.resolveSibling(server + ".slow");
    full = library.resolveSibling(server + ".full");
    server.environment(
        Map.of("LD_PRELOAD", "" + library, "SLOW_DISK", "" + slow, "FULL_DISK", "" + full));
  }

  /** Each sync takes 3 s from now on. */
  void slowDown() throws IOException {
    slowDown(Duration.ofSeconds(3));
  }

  /** Each sync takes this much longer from now on. */
  public void slowDown(Duration delay) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(slow.toFile(), "rw")) {
      file.setLength(delay.toNanos() / 1_000);
    }
  }

  void fill() throws IOException {
    Files.createFile(full);
  }

  /** Ends both faults. */
  public void mend() throws IOException {
    Files.deleteIfExists(slow);
    Files.deleteIfExists(full);
  }
}
