package dev.curia.verification.cluster;

import dev.curia.verification.cluster.Preload.Control;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A replica's disk, given faults by {@code disk-faults.c}. It needs a C compiler. */
public final class FaultyDisk {
  private final Server server;

  /** Takes effect at the server's next start. */
  public FaultyDisk(Server server) throws IOException {
    this.server = server;
    Preload.into(server);
  }

  /** Each sync takes 3 s from now on. */
  void slowDown() throws IOException {
    slowDown(Duration.ofSeconds(3));
  }

  /** Each sync takes this much longer from now on. */
  public void slowDown(Duration delay) throws IOException {
    try (var file = new RandomAccessFile(Control.SLOW_DISK.of(server).toFile(), "rw")) {
      file.setLength(delay.toNanos() / 1_000);
    }
  }

  void fill() throws IOException {
    Files.createFile(Control.FULL_DISK.of(server));
  }

  /** The replica can read this file but not write it, even as root. */
  void makeReadOnly(Path file) throws IOException {
    Files.createSymbolicLink(Control.READ_ONLY.of(server), file);
  }

  /** The next sync fails. Its writes never reach the disk, though reads go on showing them. */
  LostWrites failNextSync() throws IOException {
    Path trace = Files.createFile(Control.DISK_TRACE.of(server));
    Files.createFile(Control.FAILING_SYNC.of(server));
    return new LostWrites(server, trace);
  }

  /** Ends the faults that last. */
  public void mend() throws IOException {
    Files.deleteIfExists(Control.SLOW_DISK.of(server));
    Files.deleteIfExists(Control.FULL_DISK.of(server));
    Files.deleteIfExists(Control.READ_ONLY.of(server));
  }
}
