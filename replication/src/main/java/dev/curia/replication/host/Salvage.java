package dev.curia.replication.host;

import dev.curia.replication.machine.Status;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.CommandName;
import dev.curia.replication.model.Program;
import dev.curia.replication.node.OfflineBackup;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.time.SystemClock;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/** Reads the directory of a stopped replica, with no peers and no writes. */
public final class Salvage {
  private Salvage() {}

  /** Writes a backup of what the replica had run. */
  public static Status.Figures write(
      Program<?, ?, ?> program,
      Capacity capacity,
      Set<CommandName> skipped,
      Path directory,
      OutputStream out)
      throws IOException {
    if (!Files.isDirectory(directory)) {
      throw new IOException(directory + " is not a directory");
    }
    Platform.Worker idle = (job, done) -> {};
    Platform.Network alone =
        new Platform.Network() {
          @Override
          public void send(String to, byte[] frame, int length, boolean urgent) {}

          @Override
          public long queuedMicros(String to) {
            return 0;
          }

          @Override
          public int version(String peer) {
            return 1;
          }

          @Override
          public void require(int version) {}

          @Override
          public void locate(Map<String, List<String>> addresses) {}
        };
    try (FileVolume volume = FileVolume.lock(directory)) {
      Platform platform =
          new Platform(
              SystemClock.INSTANCE,
              new SplittableRandom(),
              alone,
              volume,
              idle,
              idle,
              null,
              volume.trail(),
              new EventLog(directory.toString(), why -> {}),
              null);
      return OfflineBackup.write(program, capacity, skipped, platform, out);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
