package dev.curia.replication;

import dev.curia.replication.directory.Backups;
import dev.curia.replication.image.ImageLoad;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Key;
import dev.curia.replication.server.LiveCodec;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.BiConsumer;

/** A consistent, checksummed copy of a cluster's state. Close it, to free its disk space. */
public final class Backup implements Closeable {
  private final Volume.File file;
  private final long size;

  Backup(Volume.File file) {
    this.file = file;
    try {
      this.size = file.size();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a backup to its end, and throws unless it is whole. */
  public static void verify(InputStream backup) throws IOException {
    Backups.verify(backup, (position, from, offset, length) -> {});
  }

  /**
   * Gives the visitor each value of a backup, in no order, and then throws unless the backup was
   * whole. A key is valid only during its call.
   */
  public static <V> void read(InputStream backup, LiveCodec<V> codec, BiConsumer<Key, V> visitor)
      throws IOException {
    Backups.read(backup, (_, _, _, _) -> {}, ImageLoad.valuesTo(codec, visitor));
  }

  /** The length in bytes. */
  public long size() {
    return size;
  }

  /** The bytes, from the first. Reading blocks. Closing the stream closes the backup. */
  public InputStream stream() {
    return new InputStream() {
      private long position;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int count = (int) Math.min(length, size - position);
        file.read(position, into, offset, count);
        position += count;
        return count == 0 && length > 0 ? -1 : count;
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
