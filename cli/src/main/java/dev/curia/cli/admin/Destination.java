package dev.curia.cli.admin;

import dev.curia.cli.options.Sizes;
import dev.curia.cli.terminal.Progress;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a copy of the data goes. A file is replaced only once the new one is whole and synced.
 * Standard output and pipes get the bytes as they come.
 */
final class Destination implements Closeable {
  static final String HELP =
      "A file, which is replaced only once the new one is whole, or a pipe, or - for standard output.";

  private static final Path STANDARD_OUTPUT = Path.of("/dev/stdout");
  private static final int BUFFER_BYTES = 1 << 20;
  private static final int SYNC_BYTES = 4 << 20;

  /** A file that is to take another's place. */
  private record Draft(Path path, FileChannel channel, Path replaced) {}

  private final String name;
  private final boolean isStandardOutput;
  private final @Nullable Draft draft;
  private final OutputStream sink;
  private long size;

  Destination(Path file) throws IOException {
    boolean exists = Files.exists(file);
    isStandardOutput =
        Origin.isDash(file)
            || (exists && Files.exists(STANDARD_OUTPUT) && Files.isSameFile(file, STANDARD_OUTPUT));
    name = isStandardOutput ? "standard output" : file.toString();
    if (isStandardOutput && Progress.isWatched()) {
      throw new IOException("standard output is a terminal; redirect it, or name a file");
    } else if (isStandardOutput
        || (exists && !Files.isRegularFile(file) && !Files.isDirectory(file))) {
      draft = null;
      sink =
          isStandardOutput ? new FileOutputStream(FileDescriptor.out) : Files.newOutputStream(file);
    } else {
      draft = draftOf(exists ? file.toRealPath() : file.toAbsolutePath());
      sink = Files.newOutputStream(draft.path);
    }
  }

  private Draft draftOf(Path file) throws IOException {
    Path folder = Objects.requireNonNullElse(file.getParent(), file);
    if (!Files.isDirectory(folder) || Files.isDirectory(file)) {
      throw new IOException(name + " must name a file in a directory that exists");
    }
    Path path = Files.createTempFile(folder, ".curia-backup", ".tmp");
    path.toFile().deleteOnExit();
    // A force covers only what was written after its channel was opened.
    return new Draft(path, FileChannel.open(path), file);
  }

  /**
   * Syncs as it goes. A replica may share the disk, and its log would wait behind one sync of the
   * whole file. A full disk is reported with its file.
   */
  OutputStream output() {
    return new BufferedOutputStream(
        new FilterOutputStream(sink) {
          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            try {
              out.write(bytes, offset, length);
              size += length;
              if (draft != null && size % SYNC_BYTES < length) {
                draft.channel.force(false);
              }
            } catch (IOException e) {
              throw new IOException("cannot write " + name + ": " + e.getMessage(), e);
            }
          }
        },
        BUFFER_BYTES);
  }

  void commit() throws IOException {
    if (draft != null) {
      draft.channel.force(true);
      try (FileChannel directory = FileChannel.open(draft.path.resolveSibling("."))) {
        Files.move(draft.path, draft.replaced, StandardCopyOption.ATOMIC_MOVE);
        directory.force(true);
      }
    }
  }

  /** Where words for people go, so that they stay out of the data. */
  PrintStream remarks() {
    return isStandardOutput ? System.err : System.out;
  }

  /** Its name and size. */
  String summary() {
    return name + " (" + Sizes.format(size) + ")";
  }

  @Override
  public void close() throws IOException {
    sink.close();
    if (draft != null) {
      draft.channel.close();
    }
  }
}
