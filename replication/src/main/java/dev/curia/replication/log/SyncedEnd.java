package dev.curia.replication.log;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.io.Closeable;
import java.io.IOException;

/**
 * A note, outside the log, of how far the log was synced: a checksum and a position. A log that
 * ends short of it has lost synced data, which the log alone could not tell from a torn write.
 *
 * <p>It is written after each sync, so it never claims too much. To sync it too would double the
 * cost of a write, so that is done only for a new segment and at a clean stop. It outlives a killed
 * process all the same. After a power cut it may be old or torn, and then proves less or nothing.
 */
final class SyncedEnd implements Closeable {
  static final String FILE = "synced-end";

  private final Volume.File file;
  private final Encoder bytes = new Encoder();

  SyncedEnd(Volume volume) throws IOException {
    file = volume.open(FILE);
  }

  /** The position that was noted, or -1. */
  static long read(Volume volume) throws IOException {
    try {
      return volume.list().contains(FILE) ? SealedFile.read(volume, FILE, Decoder::int64) : -1;
    } catch (DamageException torn) {
      return -1;
    }
  }

  void note(long end) throws IOException {
    bytes.truncate(0);
    Checksums.seal(bytes.int32(0).int64(end));
    file.write(0, bytes.array(), 0, bytes.size());
  }

  void sync() throws IOException {
    file.sync();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
