package dev.curia.replication.log;

import dev.curia.replication.machine.Decoder;
import java.io.IOException;

/**
 * Writes the log's last group again before a restart acts on it.
 *
 * <p>After a failed sync Linux keeps the page in its cache but marks it clean. The group then reads
 * back whole, a new sync succeeds without writing it, and later groups are built on a hole.
 *
 * <p>The group may just as well be synced and acknowledged, and a power cut in the middle of the
 * rewrite would garble it. So a copy of its sectors is made durable first.
 */
public final class TailRewrite {
  static final String COPY = "tail-copy";

  private TailRewrite() {}

  /** Makes the last group durable, unless it is known to be. */
  public static void secure(Volume volume, LogReader.Tail tail, int sectorBytes)
      throws IOException {
    if (tail.end() <= SyncedEnd.read(volume)) {
      return;
    }
    long start = tail.start() & -sectorBytes;
    long offset = Positions.offset(start);
    byte[] sectors;
    try (Volume.File file = volume.open(Positions.fileName(Positions.segment(start)))) {
      sectors = new byte[(int) Math.min(tail.end() - start, file.size() - offset)];
      file.read(offset, sectors, 0, sectors.length);
    }
    SealedFile.write(volume, COPY, out -> out.int64(start).bytes(sectors));
    finish(volume);
  }

  /** Completes any rewrite that was begun. Call it before the log is read. */
  public static void finish(Volume volume) throws IOException {
    if (volume.list().contains(COPY)) {
      Decoder copy = SealedFile.read(volume, COPY, in -> in);
      long start = copy.int64();
      int length = copy.count();
      try (Volume.File file = volume.open(Positions.fileName(Positions.segment(start)))) {
        file.write(Positions.offset(start), copy.array(), copy.skip(length), length);
        file.sync();
      }
      volume.delete(COPY);
      volume.syncDirectory();
    }
  }
}
