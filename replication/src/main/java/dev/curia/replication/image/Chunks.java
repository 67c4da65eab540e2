package dev.curia.replication.image;

import dev.curia.replication.log.Checksums;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.store.Copy;
import java.util.List;
import java.util.function.Consumer;

/**
 * Frames a checkpoint. A snapshot and a backup have the same format.
 *
 * <pre>
 * "CURIACKP", int32 version of its epoch, then chunks:
 *   int32 length, int32 checksum, int8 kind, and
 *   HEADER            a {@link Checkpoint}; the first chunk
 *   VALUES, SESSIONS  entries, each a key, an int32 length and a value
 *   END               nothing; the last chunk
 * </pre>
 *
 * Version 2 adds:
 *
 * <pre>
 *   TIMERS            entries
 *   VALUE_PIECES, SESSION_PIECES, TIMER_PIECES
 *                     the next bytes of the stream in which a {@link Copy} gives large entries
 * </pre>
 *
 * Each checksum also covers the one before, so a chunk counts only at its own place in its own
 * file.
 */
public final class Chunks {
  static final long MAGIC = 0x4355524941434B50L;

  static final int PREAMBLE_BYTES = 12;
  static final int FRAME_BYTES = 8;

  static final int HEADER = 1;

  static final int END = 4;
  static final int LAST_KIND = 8;

  /** Those of the values, the sessions and the timers. */
  static final List<Kinds> TABLES = List.of(new Kinds(2, 5), new Kinds(3, 6), new Kinds(7, 8));

  /** The kinds of one table's chunks: of whole entries, and of large ones in pieces. */
  record Kinds(int whole, int pieces) {}

  private final Consumer<Encoder> sink;
  private int checksum;

  /** Starts the file. The sink may keep what it is given. */
  public Chunks(Checkpoint header, Consumer<Encoder> sink) {
    this.sink = sink;
    sink.accept(new Encoder().int64(MAGIC).int32(header.epoch().version().curia()));
    Encoder chunk = begin(HEADER, 0);
    header.encode(chunk);
    add(chunk);
  }

  public static Encoder begin(int kind, int expectedBytes) {
    return new Encoder(FRAME_BYTES + 1 + expectedBytes).int64(0).int8(kind);
  }

  static int chain(int previous, byte[] array, int offset, int length) {
    return 31 * previous + Checksums.of(array, offset, length);
  }

  public void add(Encoder chunk) {
    int length = chunk.size() - FRAME_BYTES;
    checksum = chain(checksum, chunk.array(), FRAME_BYTES, length);
    chunk.setInt32(0, length);
    chunk.setInt32(Integer.BYTES, checksum);
    sink.accept(chunk);
  }
}
