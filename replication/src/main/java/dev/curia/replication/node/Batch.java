package dev.curia.replication.node;

import dev.curia.replication.caesar.Body;
import dev.curia.replication.log.Checksums;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The payload of one command of the protocol. Its bytes leave memory once they are on disk and have
 * run, and are read back from the log for a peer that missed them.
 *
 * <p>A batch is a run of items, each a kind and then:
 *
 * <pre>
 * COMMAND          int32 length, the command
 * SESSION_COMMAND  session, int64 sequence, int32 length, the command
 * END_SESSION      session
 * CLOSE            the next epoch; alone in its batch
 * </pre>
 *
 * An empty batch is a plain barrier.
 */
public final class Batch implements Body.Payload {
  static final int COMMAND = 1;
  static final int SESSION_COMMAND = 2;
  static final int END_SESSION = 3;
  static final int CLOSE = 4;

  private final int size;
  private final int offset;
  private byte @Nullable [] array;
  private @Nullable Volume volume;
  private long position;
  private int checksum;
  private boolean hasRun;

  /** The batch with these bytes, which must not change. */
  public Batch(byte[] array, int offset, int size) {
    this.array = array;
    this.offset = offset;
    this.size = size;
  }

  static byte[] close(Epoch next) {
    Encoder out = new Encoder().int8(CLOSE);
    next.encode(out);
    return out.toBytes();
  }

  static boolean isClose(Decoder items) {
    return items.remaining() > 0 && items.array()[items.skip(0)] == CLOSE;
  }

  static Epoch closeOf(Decoder items) {
    items.skip(1);
    return Epoch.decode(items);
  }

  @Override
  public int size() {
    return size;
  }

  Decoder open() {
    if (array != null) {
      return new Decoder(array, offset, size);
    }
    try {
      return new Decoder(LogFiles.read(Objects.requireNonNull(volume), position, size, checksum));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  void encode(Encoder out) {
    Decoder in = open();
    out.varint(size).raw(in.array(), in.skip(size), size);
  }

  static Batch decode(Decoder in) {
    int size = in.count();
    return new Batch(in.array(), in.skip(size), size);
  }

  void loggedAt(long logPosition) {
    position = logPosition;
  }

  void synced(Volume log) {
    volume = log;
    if (hasRun) {
      evict();
    }
  }

  void ran() {
    hasRun = true;
    if (volume != null) {
      evict();
    }
  }

  boolean isResident() {
    return array != null;
  }

  void evict() {
    if (array != null) {
      checksum = Checksums.of(array, offset, size);
      array = null;
    }
  }
}
