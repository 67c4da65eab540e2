package dev.curia.replication.node;

import dev.curia.replication.caesar.Horizon;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Version;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Moves backups into and out of directories that no replica is using. */
public final class Backups {
  /** A restored backup, from which a blank directory founds its cluster. */
  static final String SEED = "seed";

  private static final String DRAFT = "seed.tmp";
  private static final int PIECE_BYTES = 1 << 20;

  private Backups() {}

  /** Copies a backup into a blank directory, checking it on the way. */
  public static void restore(InputStream backup, Volume volume) throws IOException {
    List<String> files = volume.list();
    if (Stream.of(Meta.FILE, Checkpoint.FILE, SEED, Rebuild.FILE).anyMatch(files::contains)
        || LogFiles.isUsed(volume)) {
      throw new IOException(
          volume.path("") + " already holds data; restore into an empty directory");
    }
    volume.delete(DRAFT);
    try (Volume.File file = volume.open(DRAFT)) {
      verify(backup, file::write);
      file.sync();
    } catch (IOException e) {
      volume.delete(DRAFT);
      throw e;
    }
    volume.rename(DRAFT, SEED);
    volume.syncDirectory();
  }

  /** Receives the bytes of a backup. */
  public interface Copier {
    /** Takes the bytes that belong at this position. */
    void write(long position, byte[] from, int offset, int length) throws IOException;
  }

  /** Reads a backup to its end, and throws unless it is whole. */
  public static void verify(InputStream backup, Copier copier) throws IOException {
    ChunkReader reader = new ChunkReader((kind, content) -> {});
    byte[] piece = new byte[PIECE_BYTES];
    long position = 0;
    try {
      for (int length = backup.read(piece); length >= 0; length = backup.read(piece)) {
        reader.feed(piece, length);
        copier.write(position, piece, 0, length);
        position += length;
      }
      reader.requireComplete();
    } catch (MalformedException e) {
      throw new IOException(
          "the backup is damaged at offset " + reader.offset() + ": " + e.getMessage(), e);
    }
  }

  /**
   * Writes a backup of what a stopped replica had run, and leaves its directory as it is.
   *
   * @return what it held, and what it knew of but could not run
   */
  public static <C, V, R> Status.Figures salvage(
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
            "",
            Limits.forHeap(capacity.heapBytes()),
            capacity,
            skipped,
            Settings.NEWEST);
    Parts<C, V, R> parts =
        new Parts<>(
            new Context(settings, idle, meta.identity(), program.machine().version()), program);
    Epochs<V, R> epochs = new Epochs<>(parts);
    long logStart = epochs.load();
    try {
      parts.journal.read(logStart, epochs);
    } catch (DamageException e) {
      parts.context.warn(e.getMessage() + "; the backup lacks whatever was logged from there on");
    }
    EpochRun run = Objects.requireNonNull(epochs.run());
    // Version 1 could hold a large value only in one piece.
    Epoch epoch = run.epoch.at(new Version(Settings.NEWEST, run.epoch.version().machine()));
    if (run.epoch.version().curia() == 1) {
      epochs.leaveFirstVersion();
    }
    Checkpoint header = new Checkpoint(epoch, Horizon.start(run.highestRun), 0, 0, Baseline.NONE);
    Queue<Encoder> chunks = new ArrayDeque<>();
    ImageWriter writer = parts.applier.writer(header, chunks::add, settings.limits().chunkBytes());
    for (boolean more = true; more; ) {
      more = writer.advance();
      for (Encoder chunk = chunks.poll(); chunk != null; chunk = chunks.poll()) {
        out.write(chunk.array(), 0, chunk.size());
      }
    }
    return parts.figures(run);
  }
}
