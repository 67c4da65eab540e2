package dev.curia.replication.node;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.store.Codecs;
import dev.curia.replication.store.Store;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Sums up an image as it is now, a slice at a time, while commands go on changing it. An entry is
 * added early if it is about to change, which differs between replicas, so the order cannot count.
 */
final class ImageDigest {
  private static final int SLICE_BYTES = 128 << 10;

  /** What an entry costs to reach, in the time of so many bytes. */
  private static final int ENTRY_BYTES = 128;

  private final Queue<Store<?>.Snapshot> parts = new ArrayDeque<>();
  private final CRC32C high = new CRC32C();
  private final CRC32 low = new CRC32();
  private final Encoder entry = new Encoder(256);
  private long sum;
  private long bytes;
  private @Nullable RuntimeException failure;

  <V> ImageDigest(Image<V> image, Codec<V> codec) {
    add(Chunks.VALUES, image.values(), codec);
    add(Chunks.SESSIONS, image.sessions(), Session.CODEC);
  }

  private <T> void add(int kind, Store<T> store, Codec<T> codec) {
    parts.add(store.snapshot(Store.Purpose.DIGEST, (key, value) -> add(kind, key, value, codec)));
  }

  private <T> void add(int kind, byte[] key, T value, Codec<T> codec) {
    entry.truncate(0);
    try {
      // A map that has been edited may give its entries in another order than one read from disk.
      T stored = codec.isLossless() ? value : Codecs.reread(codec, value);
      codec.encode(stored, entry.int8(kind).bytes(key));
    } catch (RuntimeException e) {
      // This may be inside a command, which must not fail on this replica alone.
      failure = e;
      entry.truncate(1);
    }
    high.reset();
    high.update(entry.array(), 0, entry.size());
    low.reset();
    low.update(entry.array(), 0, entry.size());
    // CRCs are linear, so without the mixing two changes could cancel out in the sum.
    sum += new SplittableRandom(high.getValue() << Integer.SIZE | low.getValue()).nextLong();
    bytes += ENTRY_BYTES + entry.size();
  }

  /** Adds one slice, and tells whether any more are to come. */
  boolean advance() {
    long end = bytes + SLICE_BYTES;
    for (int steps = SLICE_BYTES / ENTRY_BYTES;
        steps > 0 && bytes < end && !parts.isEmpty();
        steps--) {
      if (!parts.element().advance()) {
        parts.remove();
      }
    }
    return !parts.isEmpty();
  }

  long sum() {
    return sum;
  }

  /** A measure of the work done. */
  long bytes() {
    return bytes;
  }

  /** What the codec threw at a value, which then counts for nothing. */
  @Nullable RuntimeException failure() {
    return failure;
  }
}
