package dev.curia.replication.store;

import dev.curia.replication.machine.Encoder;
import dev.curia.replication.server.LiveCodec;
import dev.curia.replication.server.Room;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a store as it is now, a slice at a time, while commands go on changing it.
 *
 * <p>A small entry is encoded whole: its key, an int32 length and its value. The others make one
 * stream, in which each is its key, the pieces of its value, and a zero. A key or a piece is its
 * length plus one as a varint, and its bytes.
 */
public final class Copy<V> {
  /** The most that a change may have to encode first. A command can change very many keys. */
  static final int EARLY_BYTES = 256;

  /** The most that is encoded at once. */
  static final int WHOLE_BYTES = 64 << 10;

  /** What it costs to reach an entry or a piece, in the time of so many bytes. */
  private static final int STEP_BYTES = 64;

  /** What a value takes while it waits, beyond its own size. */
  private static final int WAITING_BYTES = 256;

  private final LiveCodec<V> codec;
  private final Sink sink;
  private final boolean inPieces;
  private final int wholeBytes;
  private final Store<V>.Snapshot snapshot;
  private final Queue<Waiting> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private long work;
  private boolean hasMore = true;

  /** The piece that is being sent, of the first value that waits. */
  private byte @Nullable [] piece;

  private int sent;
  private boolean hasSentKey;
  private @Nullable RuntimeException failure;

  /** Receives a copy. Whole entries may come in the middle of one that is in pieces. */
  public interface Sink {
    /** Where to write a whole entry. */
    Encoder entries();

    /** An entry has been written there. */
    void endEntry();

    /** Where to write the next few bytes of the stream. */
    Encoder stream();

    /** Those have been written, and may be the end of an entry. */
    void endBytes(boolean endsEntry);
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Waiting(byte[] key, LiveCodec.Pieces pieces, long bytes) {}

  Copy(Store<V> store, LiveCodec<V> codec, Store.Purpose purpose, boolean inPieces, Sink sink) {
    this.codec = codec;
    this.sink = sink;
    this.inPieces = inPieces;
    // Replicas differ in which entries are early, and must get the same digest.
    this.wholeBytes = purpose == Store.Purpose.DIGEST ? EARLY_BYTES : WHOLE_BYTES;
    this.snapshot = store.snapshot(purpose, this::save);
  }

  private void save(byte[] key, V value, boolean early) {
    try {
      long bytes = Math.max(key.length, codec.heapBytes(value));
      if (inPieces && bytes > (early ? EARLY_BYTES : wholeBytes)) {
        waiting.add(new Waiting(key, codec.split(value), bytes + WAITING_BYTES));
        waitingBytes += bytes + WAITING_BYTES;
      } else {
        writeWhole(key, value);
      }
    } catch (RuntimeException e) {
      // This may be inside a command, which must not fail on this replica alone.
      failure = e;
    }
  }

  private void writeWhole(byte[] key, V value) {
    Encoder out = sink.entries();
    int start = out.bytes(key).int32(0).size();
    try {
      codec.encode(value, out);
    } finally {
      out.setInt32(start - Integer.BYTES, out.size() - start);
      work += key.length + out.size() - start;
      sink.endEntry();
    }
  }

  /** Does about as much work as copying this many bytes, and tells whether any is left. */
  public boolean advance(int bytes) {
    for (long end = work + bytes; work < end && !isDone(); work += STEP_BYTES) {
      if (waiting.isEmpty()) {
        hasMore = snapshot.advance();
      } else {
        stream(waiting.element(), Math.min(bytes, WHOLE_BYTES));
      }
    }
    return !isDone();
  }

  private boolean isDone() {
    return !hasMore && waiting.isEmpty();
  }

  private void stream(Waiting first, int most) {
    Encoder out = sink.stream();
    if (piece == null) {
      piece = hasSentKey ? first.pieces.next() : first.key;
      hasSentKey = piece != null;
      sent = 0;
      out.varint(piece == null ? 0 : piece.length + 1L);
    }
    if (piece == null) {
      waitingBytes -= first.bytes;
      waiting.remove().pieces.close();
    } else {
      int length = Math.min(most, piece.length - sent);
      out.raw(piece, sent, length);
      sent += length;
      work += length;
      piece = sent == piece.length ? null : piece;
    }
    sink.endBytes(!hasSentKey);
  }

  /** Gives the copy up. */
  public void cancel() {
    snapshot.end();
    waiting.forEach(left -> left.pieces.close());
    waiting.clear();
    waitingBytes = 0;
    hasMore = false;
  }

  /** A measure of the work done, in bytes. */
  public long work() {
    return work;
  }

  /** A bound on the heap that may be held for this copy alone. */
  public long heldBytes() {
    return hasMore && snapshot.isDetached() ? Room.NO_LIMIT : waitingBytes;
  }

  /** What the codec threw at a value, which is then missing. */
  public @Nullable RuntimeException failure() {
    return failure;
  }
}
