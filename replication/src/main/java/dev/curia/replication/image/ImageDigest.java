package dev.curia.replication.image;

import dev.curia.replication.apply.Image;
import dev.curia.replication.apply.Quota;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.store.Copy;
import dev.curia.replication.store.Store;
import java.util.SplittableRandom;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * Sums up an image as it is now, a slice at a time. An entry is added early if it is about to
 * change, which differs between replicas, so the order cannot count.
 */
public final class ImageDigest {
  private static final int SLICE_BYTES = 128 << 10;

  public final ImageCopy copy;
  private long sum;

  public ImageDigest(Image<?> image, Quota quota) {
    copy = new ImageCopy(image, quota, Store.Purpose.DIGEST, true, kinds -> sink(kinds.whole()));
  }

  private Copy.Sink sink(int kind) {
    Lane whole = new Lane(kind);
    Lane pieces = new Lane(-kind);
    return new Copy.Sink() {
      @Override
      public Encoder entries() {
        return whole.bytes;
      }

      @Override
      public void endEntry() {
        whole.take(true);
      }

      @Override
      public Encoder stream() {
        return pieces.bytes;
      }

      @Override
      public void endBytes(boolean endsEntry) {
        pieces.take(endsEntry);
      }
    };
  }

  /** The entry of one kind that is being summed. */
  private final class Lane {
    private static final int BUFFER_BYTES = 4096;

    private final int kind;
    private final Encoder bytes = new Encoder(256);
    private final CRC32C high = new CRC32C();
    private final CRC32 low = new CRC32();

    Lane(int kind) {
      this.kind = kind;
    }

    void take(boolean endsEntry) {
      if (endsEntry || bytes.size() > BUFFER_BYTES) {
        high.update(bytes.array(), 0, bytes.size());
        low.update(bytes.array(), 0, bytes.size());
        bytes.truncate(0);
      }
      if (endsEntry) {
        // CRCs are linear, so without the mixing two changes could cancel out in the sum.
        sum +=
            new SplittableRandom((high.getValue() << Integer.SIZE | low.getValue()) + kind)
                .nextLong();
        high.reset();
        low.reset();
      }
    }
  }

  /** Adds one slice, and tells whether any more are to come. */
  public boolean advance() {
    return copy.advance(SLICE_BYTES);
  }

  public long sum() {
    return sum;
  }
}
