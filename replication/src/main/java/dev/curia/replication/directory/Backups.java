package dev.curia.replication.directory;

import dev.curia.replication.image.ChunkReader;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.model.Checkpoint;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;

/** Checks backups, and puts one into a directory that no replica is using. */
public final class Backups {
  /** A restored backup, from which a blank directory founds its cluster. */
  public static final String SEED = "seed";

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
    read(backup, copier, (_, _) -> {});
  }

  /** The same, and gives the sink each chunk once it is checked. */
  public static void read(InputStream backup, Copier copier, ChunkReader.Sink sink)
      throws IOException {
    ChunkReader reader = new ChunkReader(sink);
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
}
