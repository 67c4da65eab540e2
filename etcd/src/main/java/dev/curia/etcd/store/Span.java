package dev.curia.etcd.store;

import com.google.protobuf.ByteString;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Range;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Some keys: from the start, which is included, to the end, which is not.
 *
 * @param end null if there is none
 * @param isOneKey whether the start is the only key
 */
@SuppressWarnings("ArrayRecordComponent")
public record Span(byte[] start, byte @Nullable [] end, boolean isOneKey) {
  /** As etcd writes it: no end means one key, and a zero byte means all that follow. */
  public static Span of(ByteString key, ByteString rangeEnd) {
    byte[] start = key.toByteArray();
    if (rangeEnd.isEmpty()) {
      return new Span(start, Arrays.copyOf(start, start.length + 1), true);
    }
    boolean isOpen = rangeEnd.size() == 1 && rangeEnd.byteAt(0) == 0;
    return new Span(start, isOpen ? null : rangeEnd.toByteArray(), false);
  }

  public static Span of(ByteString key) {
    return of(key, ByteString.EMPTY);
  }

  /** The end, as etcd writes it, of the keys that start like this. */
  public static ByteString endOfPrefix(ByteString prefix) {
    Key end = Range.prefix(Key.wrap(prefix.toByteArray())).end();
    return ByteString.copyFrom(end == null ? new byte[1] : end.toBytes());
  }

  public boolean startsAfter(byte[] key) {
    return Arrays.compareUnsigned(key, start) < 0;
  }

  public boolean endsAfter(byte[] key) {
    return end == null || Arrays.compareUnsigned(key, end) < 0;
  }

  public boolean contains(byte[] key) {
    return !startsAfter(key) && endsAfter(key);
  }

  public boolean isEmpty() {
    return !endsAfter(start);
  }
}
