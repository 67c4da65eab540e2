package dev.curia.diskpaxos.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.curia.base.Linux;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;

/**
 * Small files that one user's processes leave for each other, until the host restarts. A note may
 * be lost at any time, but it is never torn, and never another user's.
 */
public final class HostNotes {
  private static final int OTHERS_MAY_WRITE = 0b000_010_010;

  private HostNotes() {}

  /** Gives no bytes if there is no such note. */
  public static byte[] read(String name) {
    try {
      return Files.readAllBytes(file(name));
    } catch (IOException none) {
      return new byte[0];
    }
  }

  public static void write(String name, byte[] note) {
    try {
      Path file = file(name);
      Path draft = Files.createTempFile(file.resolveSibling("."), "draft", "");
      try {
        Files.move(Files.write(draft, note), file, ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException ignored) {
      // The next process starts from nothing.
    }
  }

  private static Path file(String name) throws IOException {
    if (!Linux.IS_PRESENT) {
      throw new IOException("processes share no clock");
    }
    Object user = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    Path directory = Path.of(System.getProperty("java.io.tmpdir"), "curia-" + user);
    Files.createDirectories(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Map<String, Object> found = Files.readAttributes(directory, "unix:uid,mode", NOFOLLOW_LINKS);
    if (!user.equals(found.get("uid"))
        || !(found.get("mode") instanceof Integer mode)
        || (mode & OTHERS_MAY_WRITE) != 0) {
      throw new IOException("it is not this user's alone");
    }
    return directory.resolve(Long.toHexString(LocalHost.now().host()) + "-" + name);
  }
}
