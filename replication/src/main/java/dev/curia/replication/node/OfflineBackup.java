package dev.curia.replication.node;

import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.directory.Meta;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.image.ImageWriter;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Baseline;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.model.CommandName;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.Program;
import dev.curia.replication.model.Settings;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Platform;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;

/** Makes a backup from the directory of a replica that is not running. */
public final class OfflineBackup {
  private OfflineBackup() {}

  /**
   * Writes a backup of what a stopped replica had run, and leaves its directory as it is.
   *
   * @return what it held, and what it knew of but could not run
   */
  public static <C, V, R> Status.Figures write(
      Program<C, V, R> program,
      Capacity capacity,
      Set<CommandName> skipped,
      Platform idle,
      OutputStream out)
      throws IOException {
    Volume volume = idle.volume();
    if (!volume.list().containsAll(List.of(Meta.FILE, Checkpoint.FILE))) {
      throw new IOException(volume.path("") + " holds no replica's data");
    }
    Meta meta = Meta.read(volume);
    Settings settings =
        new Settings(
            meta.name(),
            new TreeMap<>(),
            0,
            0,
            0,
            "",
            Limits.forHeap(capacity.heapBytes()),
            capacity,
            skipped,
            Settings.NEWEST);
    Context context = new Context(settings, idle, meta.identity(), program.machine());
    Roles<C, V, R> roles = new Roles<>(context, program, meta);
    long logStart = roles.startup.loadState();
    try {
      roles.journal.read(logStart, roles.startup);
    } catch (DamageException e) {
      context.warn(e.getMessage() + "; the backup lacks whatever was logged from there on");
    }
    EpochRun run = Objects.requireNonNull(roles.lifecycle.run());
    // Version 1 could hold a large value only in one piece.
    Epoch epoch =
        run.epoch.at(
            new Version(
                Settings.NEWEST, run.epoch.version().machine(), run.epoch.version().machineName()));
    if (run.epoch.version().curia() == 1) {
      roles.checkpoints.abandon();
      roles.applier.leaveFirstVersion();
    }
    Checkpoint header = new Checkpoint(epoch, Horizon.start(run.highestRun), 0, 0, Baseline.NONE);
    Queue<Encoder> chunks = new ArrayDeque<>();
    ImageWriter writer =
        new ImageWriter(roles.applier, header, chunks::add, settings.limits().chunkBytes());
    for (boolean more = true; more; ) {
      more = writer.advance();
      for (Encoder chunk = chunks.poll(); chunk != null; chunk = chunks.poll()) {
        out.write(chunk.array(), 0, chunk.size());
      }
    }
    return roles.health.figures();
  }
}
