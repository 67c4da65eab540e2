package dev.curia.replication.host;

import dev.curia.base.Failures;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.Volume;
import dev.curia.replication.platform.Platform;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real directory, locked against other replicas. Every failure names its file. */
public final class FileVolume implements Volume, Closeable {
  /** The JDK copies each call's bytes to a native buffer, which it then keeps. */
  private static final int SLICE_BYTES = 1 << 20;

  private static final Set<PosixFilePermission> PRIVATE_DIRECTORY =
      PosixFilePermissions.fromString("rwx------");
  private static final FileAttribute<?> PRIVATE_FILE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
  private static final Set<StandardOpenOption> MODE =
      Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);

  /** Closing any handle of a file drops this process's lock on it, so it is opened only once. */
  private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

  private final Path directory;
  private final Path realPath;
  private final Set<FileChannel> open = ConcurrentHashMap.newKeySet();

  private @Nullable FileChannel lock;

  private FileVolume(Path directory, Path realPath) {
    this.directory = directory;
    this.realPath = realPath;
  }

  /** Opens the directory, and makes it if it is missing. */
  public static FileVolume lock(Path directory) throws IOException {
    FileVolume volume = new FileVolume(directory, described(directory, () -> create(directory)));
    if (!LOCKED.add(volume.realPath)) {
      throw inUse(directory);
    }
    try {
      if (described(directory, () -> !volume.tryLock())) {
        throw inUse(directory);
      }
      return volume;
    } catch (IOException e) {
      volume.close();
      throw e;
    }
  }

  private boolean tryLock() throws IOException {
    lock = FileChannel.open(realPath.resolve("lock"), MODE, PRIVATE_FILE);
    return lock.tryLock() != null;
  }

  private static Path create(Path directory) throws IOException {
    Path absolute = directory.toAbsolutePath();
    Path existing = absolute;
    while (!Files.exists(existing)) {
      existing = Objects.requireNonNull(existing.getParent());
    }
    if (!Files.isDirectory(existing)) {
      throw new NotDirectoryException(existing.toString());
    }
    Files.createDirectories(absolute, PosixFilePermissions.asFileAttribute(PRIVATE_DIRECTORY));
    for (Path made = absolute; !made.equals(existing); ) {
      made = Objects.requireNonNull(made.getParent());
      sync(made);
    }
    // A directory that is shared, or is another's, keeps its mode. The files are private anyway.
    if (namesIn(absolute).isEmpty()
        && Files.getOwner(absolute).getName().equals(System.getProperty("user.name"))) {
      Files.setPosixFilePermissions(absolute, PRIVATE_DIRECTORY);
    }
    return absolute.toRealPath();
  }

  private static IOException inUse(Path directory) {
    return new IOException(directory + " is in use by a running replica");
  }

  @Override
  public List<String> list() throws IOException {
    return described(directory, () -> namesIn(realPath));
  }

  private static List<String> namesIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }

  @Override
  public File open(String name) throws IOException {
    Path path = directory.resolve(name);
    return new OpenFile(path, described(path, () -> channel(name)));
  }

  private FileChannel channel(String name) throws IOException {
    FileChannel channel = FileChannel.open(realPath.resolve(name), MODE, PRIVATE_FILE);
    open.add(channel);
    return channel;
  }

  @Override
  public void rename(String from, String to) throws IOException {
    described(
        directory.resolve(to),
        () ->
            Files.move(
                realPath.resolve(from), realPath.resolve(to), StandardCopyOption.ATOMIC_MOVE));
  }

  @Override
  public void delete(String name) throws IOException {
    described(directory.resolve(name), () -> Files.deleteIfExists(realPath.resolve(name)));
  }

  @Override
  public void setAside(String name) throws IOException {
    described(
        directory.resolve(name),
        () -> {
          Path aside = create(realPath.resolve(ASIDE));
          Files.move(realPath.resolve(name), aside.resolve(name), StandardCopyOption.ATOMIC_MOVE);
          sync(aside);
          return sync(realPath);
        });
  }

  @Override
  public void clearAside() throws IOException {
    Path aside = realPath.resolve(ASIDE);
    if (Files.isDirectory(aside, LinkOption.NOFOLLOW_LINKS)) {
      described(
          directory.resolve(ASIDE),
          () -> {
            for (String name : namesIn(aside)) {
              Files.delete(aside.resolve(name));
            }
            return sync(aside);
          });
    }
  }

  @Override
  public void syncDirectory() throws IOException {
    described(directory, () -> sync(realPath));
  }

  private static Path sync(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory)) {
      channel.force(true);
    }
    return directory;
  }

  @Override
  public String path(String name) {
    return directory.resolve(name).toString();
  }

  /** The directory's trail, in a file that is mapped into memory. */
  Platform.Trail trail() throws IOException {
    String name = Platform.Trail.FILE;
    int size = Platform.Trail.SLOTS * Long.BYTES;
    return described(
        directory.resolve(name),
        () -> {
          try (FileChannel channel = FileChannel.open(realPath.resolve(name), MODE, PRIVATE_FILE)) {
            // A full disk must fail here, and not at a store into the mapping.
            if (channel.size() < size) {
              channel.write(ByteBuffer.allocate(size), 0);
            }
            return Platform.Trail.in(
                channel.map(FileChannel.MapMode.READ_WRITE, 0, size).asLongBuffer());
          }
        });
  }

  /** Closes every file that is still open, and so frees the directory. */
  @Override
  public void close() throws IOException {
    try {
      for (FileChannel channel : open) {
        channel.close();
      }
    } finally {
      // Last, since closing a file waits for a write that is still on its way.
      if (lock != null) {
        lock.close();
      }
      LOCKED.remove(realPath);
    }
  }

  private interface Call<T> {
    T run() throws IOException;
  }

  private static <T> T described(Path path, Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (IOException e) {
      throw new IOException("cannot use " + path + ": " + Failures.reason(e), e);
    }
  }

  private final class OpenFile implements File {
    private final Path path;
    private final FileChannel channel;

    OpenFile(Path path, FileChannel channel) {
      this.path = path;
      this.channel = channel;
    }

    @Override
    public long size() throws IOException {
      return described(path, channel::size);
    }

    @Override
    public void read(long position, byte[] into, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        ByteBuffer slice = slice(into, offset + done, length - done);
        long at = position + done;
        int count = described(path, () -> channel.read(slice, at));
        if (count < 0) {
          throw new DamageException(path.toString(), at, "the file ends there");
        }
        done += count;
      }
    }

    @Override
    public void write(long position, byte[] from, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        ByteBuffer slice = slice(from, offset + done, length - done);
        long at = position + done;
        done += described(path, () -> channel.write(slice, at));
      }
    }

    private static ByteBuffer slice(byte[] array, int offset, int length) {
      return ByteBuffer.wrap(array, offset, Math.min(length, SLICE_BYTES));
    }

    @Override
    public void sync() throws IOException {
      described(
          path,
          () -> {
            channel.force(false);
            return path;
          });
    }

    @Override
    public void close() throws IOException {
      open.remove(channel);
      channel.close();
    }
  }
}
