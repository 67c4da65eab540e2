package dev.curia.replication.model;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.log.Checksums;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.Consumer;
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
 * CLOSE            the next epoch, at version 1; alone in its batch
 * </pre>
 *
 * Version 2 adds:
 *
 * <pre>
 * LATER_CLOSE      varint -1, varint version, the next epoch; alone in its batch
 * AUDIT            nothing; alone in its batch
 * STAMP            a {@link Stamp}; before a batch's commands
 * TIMER            key, int64 serial, int32 length, the command
 * EXPIRE_SESSION   session, int64 when it was last used
 * ORIGIN           an {@link Origin}; before the stamp of a batch that was forwarded
 * </pre>
 *
 * An empty batch only takes a place in the order: for a checkpoint, or for a read of several keys.
 */
public final class Batch implements Body.Payload {
  public static final int COMMAND = 1;
  public static final int SESSION_COMMAND = 2;
  public static final int END_SESSION = 3;
  static final int CLOSE = 4;
  static final int LATER_CLOSE = 5;
  public static final int AUDIT = 6;
  static final int STAMP = 7;
  public static final int TIMER = 8;
  public static final int EXPIRE_SESSION = 9;
  static final int ORIGIN = 10;

  private final int firstKind;
  private final int origin;

  private final int size;
  private int offset;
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
    firstKind = size > 0 ? array[offset] : 0;
    origin = firstKind == ORIGIN && size > 1 ? array[offset + 1] : -1;
  }

  /** Whether it has commands, and has them from another replica's clients than this one's. */
  public boolean isForOthersThan(int replica, int proposer) {
    return firstKind == ORIGIN ? origin != replica : firstKind == STAMP && proposer != replica;
  }

  public static byte[] close(Epoch next) {
    int format = next.version().curia();
    // Release 0.1.0 takes an unknown item for a command, and goes on if it can read a length here.
    Encoder out =
        format == 1
            ? new Encoder().int8(CLOSE)
            : new Encoder().int8(LATER_CLOSE).varint(-1).varint(format);
    next.encode(out);
    return out.toBytes();
  }

  /** The kind of the next item, or 0 at the end. */
  public static int nextKind(Decoder items) {
    return items.remaining() > 0 ? items.array()[items.skip(0)] : 0;
  }

  public static boolean isClose(Decoder items) {
    return nextKind(items) == CLOSE || nextKind(items) == LATER_CLOSE;
  }

  /** The epoch that a CLOSE starts. It stops a replica that does not support that epoch. */
  public static Epoch closeOf(Decoder items, Consumer<Version> requireSupport) {
    int format = 1;
    if (items.int8() == LATER_CLOSE) {
      items.varint();
      format = (int) items.varint();
      requireSupport.accept(new Version(format, 1));
    }
    Epoch next = Epoch.decode(items, format);
    requireSupport.accept(next.version());
    return next;
  }

  @Override
  public int size() {
    return size;
  }

  /** The bytes. If they have left memory this waits for the disk, which {@code LogReads} avoids. */
  public Decoder open() {
    if (array != null) {
      return new Decoder(array, offset, size);
    }
    try {
      return new Decoder(reading().read());
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** Reads a batch from the log, on any thread. */
  public interface Reading {
    byte[] read() throws IOException;
  }

  /** How to get back the bytes of a batch that has left memory. */
  public Reading reading() {
    Volume log = Objects.requireNonNull(volume);
    long at = position;
    int expected = checksum;
    return () -> LogFiles.read(log, at, size, expected);
  }

  /** Takes the bytes into memory again. */
  public void restore(byte[] bytes, int start) {
    array = bytes;
    offset = start;
  }

  public static Batch decode(Decoder in) {
    int size = in.count();
    return new Batch(in.array(), in.skip(size), size);
  }

  public void loggedAt(long logPosition) {
    position = logPosition;
  }

  public void synced(Volume log) {
    volume = log;
    if (hasRun) {
      evict();
    }
  }

  public void ran() {
    hasRun = true;
    if (volume != null) {
      evict();
    }
  }

  public boolean isResident() {
    return array != null;
  }

  public void evict() {
    if (array != null) {
      checksum = Checksums.of(array, offset, size);
      array = null;
    }
  }
}
