package dev.curia.replication.node;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.store.Store;
import org.jspecify.annotations.Nullable;

/** Encodes an image as it is now, a slice at a time, while commands go on changing it. */
final class ImageWriter<V> {
  /** Bounds a slice when its entries were all saved ahead of a change. */
  private static final int ENTRIES_PER_SLICE = 4096;

  private final Chunks chunks;
  private final int chunkBytes;
  private final Part<V> values;
  private final Part<Session> sessions;
  private long chunksAdded;
  private @Nullable RuntimeException failure;

  ImageWriter(Image<V> image, Codec<V> codec, Chunks chunks, int chunkBytes) {
    this.chunks = chunks;
    this.chunkBytes = chunkBytes;
    this.values = new Part<>(Chunks.VALUES, image.values(), codec);
    this.sessions = new Part<>(Chunks.SESSIONS, image.sessions(), Session.CODEC);
  }

  /** Writes about one chunk, and tells whether any more are to come. */
  boolean advance() {
    long before = chunksAdded;
    boolean more = true;
    for (int step = 0; more && step < ENTRIES_PER_SLICE && chunksAdded == before; step++) {
      more = values.advance() || sessions.advance();
    }
    if (failure != null) {
      throw new IllegalStateException("the codec cannot write a stored value: " + failure, failure);
    }
    if (!more) {
      chunks.add(Chunks.begin(Chunks.END, 0));
    }
    return more;
  }

  private final class Part<T> {
    private final int kind;
    private final Codec<T> codec;
    private final Store<T>.Snapshot snapshot;
    private Encoder chunk;
    private boolean more = true;

    Part(int kind, Store<T> store, Codec<T> codec) {
      this.kind = kind;
      this.codec = codec;
      this.chunk = Chunks.begin(kind, 0);
      this.snapshot = store.snapshot(Store.Purpose.COPY, this::save);
    }

    boolean advance() {
      if (more && !snapshot.advance()) {
        more = false;
        chunks.add(chunk);
      }
      return more;
    }

    private void save(byte[] key, T value) {
      int start = chunk.bytes(key).int32(0).size();
      try {
        codec.encode(value, chunk);
      } catch (RuntimeException e) {
        // This may be inside a command, which must not fail on this replica alone.
        failure = e;
      }
      chunk.setInt32(start - Integer.BYTES, chunk.size() - start);
      if (chunk.size() >= chunkBytes) {
        chunks.add(chunk);
        chunksAdded++;
        chunk = Chunks.begin(kind, chunkBytes + chunkBytes / 8);
      }
    }
  }
}
