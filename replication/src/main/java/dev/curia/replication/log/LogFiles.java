package dev.curia.replication.log;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The segment files, as the sync worker writes them.
 *
 * <p>A sync that must also record a file's growth costs several times more. So a new file is filled
 * with zeros ahead of the writes, and a spent one is used again.
 */
public final class LogFiles implements Closeable {
  private static final String SPARE = "spare-";
  private static final int MAX_SPARES = 8;
  private static final int PAGE_BYTES = 4096;

  private final Volume volume;
  private final int salt;
  private final byte[] zeros;
  private final Queue<String> spares = new ArrayDeque<>();
  private @Nullable SyncedEnd syncedEnd;
  private Volume.@Nullable File file;
  private long segment = -1;
  private long fileBytes;

  /** The files of a log whose segments hold about this many bytes. */
  public LogFiles(Volume volume, int salt, int segmentBytes) throws IOException {
    this.volume = volume;
    this.salt = salt;
    this.zeros = new byte[segmentBytes / 32];
    volume.list().stream()
        .filter(name -> name.startsWith(SPARE + Positions.PREFIX))
        .sorted()
        .forEach(spares::add);
  }

  /** Makes the first, empty segment of a new log. */
  public static void create(Volume volume) throws IOException {
    volume.open(Positions.fileName(0)).close();
    volume.syncDirectory();
  }

  /** Whether the file is one of the log's, and holds more than space for later use. */
  public static boolean isPartOfLog(String name) {
    return Positions.segmentNamed(name) >= 0
        || name.equals(SyncedEnd.FILE)
        || name.equals(TailRewrite.COPY);
  }

  /** Whether anything was ever written to a log here. */
  public static boolean isUsed(Volume volume) throws IOException {
    for (String name : volume.list()) {
      if (Positions.segmentNamed(name) >= 0) {
        try (Volume.File file = volume.open(name)) {
          if (file.size() > 0) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** Reads back synced bytes, on any thread, and checks them. */
  public static byte[] read(Volume volume, long position, int length, int checksum)
      throws IOException {
    String name = Positions.fileName(Positions.segment(position));
    byte[] bytes = new byte[length];
    try (Volume.File file = volume.open(name)) {
      file.read(Positions.offset(position), bytes, 0, length);
    }
    if (Checksums.of(bytes, 0, length) != checksum) {
      throw new DamageException(
          volume.path(name), Positions.offset(position), "a batch fails its checksum");
    }
    return bytes;
  }

  /** Writes the group and syncs it. */
  public void write(Group group) throws IOException {
    group.finish(salt);
    if (syncedEnd == null) {
      syncedEnd = new SyncedEnd(volume);
    }
    boolean isNewFile = segment != Positions.segment(group.position);
    Volume.File target = fileOf(Positions.segment(group.position));
    long offset = Positions.offset(group.position);
    int size = group.size();
    int unpadded = group.bytes.size();
    // To change a part of a page that is not in memory, the kernel would first read it from disk.
    int padding = (int) (-(offset + size) & (PAGE_BYTES - 1));
    boolean entersPage = offset % PAGE_BYTES == 0 || size + padding > PAGE_BYTES;
    group.bytes.raw(zeros, 0, entersPage && padding <= zeros.length ? padding : 0);
    long end = offset + group.size();
    long[] next = {offset};
    group.forEachStretch(
        0,
        (array, from, length) -> {
          target.write(next[0], array, from, length);
          next[0] += length;
        });
    group.bytes.truncate(unpadded);
    if (end > fileBytes) {
      // Large groups would use up the zeros too soon for them to pay.
      int ahead = size < zeros.length / 4 ? zeros.length : 0;
      target.write(end, zeros, 0, ahead);
      fileBytes = end + ahead;
    }
    target.sync();
    syncedEnd.note(group.end());
    if (isNewFile) {
      syncedEnd.sync();
    }
  }

  /** Makes it durable that all so far was synced, for a clean stop. */
  public void markEnd() throws IOException {
    if (syncedEnd != null) {
      syncedEnd.sync();
    }
  }

  /** Gives up the segments before this one. Returns files to delete, which can take a while. */
  public List<String> releaseBefore(long firstKept) throws IOException {
    List<String> spent =
        volume.list().stream()
            .filter(name -> Positions.segmentNamed(name) >= 0)
            .filter(name -> Positions.segmentNamed(name) < firstKept)
            .sorted()
            .toList();
    int reused = Math.max(0, Math.min(spent.size(), MAX_SPARES - spares.size()));
    for (String name : spent.subList(0, reused)) {
      volume.rename(name, SPARE + name);
      spares.add(SPARE + name);
    }
    return spent.subList(reused, spent.size());
  }

  private Volume.File fileOf(long wanted) throws IOException {
    if (file != null && segment == wanted) {
      return file;
    }
    closeSegment();
    String name = Positions.fileName(wanted);
    if (!spares.isEmpty() && !volume.list().contains(name)) {
      volume.rename(spares.remove(), name);
    }
    Volume.File opened = volume.open(name);
    file = opened;
    segment = wanted;
    fileBytes = opened.size();
    volume.syncDirectory();
    return opened;
  }

  @Override
  public void close() throws IOException {
    closeSegment();
    if (syncedEnd != null) {
      syncedEnd.close();
      syncedEnd = null;
    }
  }

  private void closeSegment() throws IOException {
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
