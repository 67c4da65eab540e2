package dev.curia.cli.admin;

import java.io.Closeable;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;

/** A file that replaces another only once it is whole and synced. */
final class Draft implements Closeable {
  private static final int SYNC_BYTES = 4 << 20;

  private final Path file;
  private final Path folder;
  private final Path draft;
  private final FileChannel channel;

  Draft(Path file) throws IOException {
    this.file = file;
    folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
    if (!Files.isDirectory(folder) || (Files.exists(file) && !Files.isRegularFile(file))) {
      throw new IOException(file + " must name a file in a directory that exists");
    }
    draft = Files.createTempFile(folder, ".curia-backup", ".tmp");
    draft.toFile().deleteOnExit();
    // A force covers only what was written after its channel was opened.
    channel = FileChannel.open(draft);
  }

  /**
   * Syncs as it goes. A replica may share the disk, and its log would wait behind one sync of the
   * whole file. A full disk is reported with its file.
   */
  OutputStream output() throws IOException {
    return new FilterOutputStream(Files.newOutputStream(draft)) {
      private long unsynced;

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
          out.write(bytes, offset, length);
          unsynced += length;
          if (unsynced >= SYNC_BYTES) {
            channel.force(false);
            unsynced = 0;
          }
        } catch (IOException e) {
          throw new IOException("cannot write " + file + ": " + e.getMessage(), e);
        }
      }
    };
  }

  /** What was written. */
  InputStream input() {
    return Channels.newInputStream(channel);
  }

  void commit() throws IOException {
    channel.force(true);
    try (FileChannel directory = FileChannel.open(folder)) {
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      directory.force(true);
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
