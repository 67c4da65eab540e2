package dev.curia.replication.node;

import dev.curia.replication.log.Checksums;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.store.Copy;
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
 *   VALUE_PIECES,     from version 2 on, the next bytes of the stream in which a {@link Copy}
 *   SESSION_PIECES    gives large entries
 * </pre>
 *
 * Each checksum also covers the one before, so a chunk counts only at its own place in its own
 * file.
 */
final class Chunks {
  static final long MAGIC = 0x4355524941434B50L;

  static final int PREAMBLE_BYTES = 12;
  static final int FRAME_BYTES = 8;

  static final int HEADER = 1;
  static final int VALUES = 2;
  static final int SESSIONS = 3;
  static final int END = 4;
  static final int VALUE_PIECES = 5;
  static final int SESSION_PIECES = 6;

  private final Consumer<Encoder> sink;
  private int checksum;

  /** Starts the file. The sink may keep what it is given. */
  Chunks(Checkpoint header, Consumer<Encoder> sink) {
    this.sink = sink;
    sink.accept(new Encoder().int64(MAGIC).int32(header.epoch().version().curia()));
    Encoder chunk = begin(HEADER, 0);
    header.encode(chunk);
    add(chunk);
  }

  static Encoder begin(int kind, int expectedBytes) {
    return new Encoder(FRAME_BYTES + 1 + expectedBytes).int64(0).int8(kind);
  }

  static int chain(int previous, byte[] array, int offset, int length) {
    return 31 * previous + Checksums.of(array, offset, length);
  }

  void add(Encoder chunk) {
    int length = chunk.size() - FRAME_BYTES;
    checksum = chain(checksum, chunk.array(), FRAME_BYTES, length);
    chunk.setInt32(0, length);
    chunk.setInt32(Integer.BYTES, checksum);
    sink.accept(chunk);
  }
}
