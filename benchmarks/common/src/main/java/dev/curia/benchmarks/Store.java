package dev.curia.benchmarks;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** The library peers' state machine: a hash map whose values are overwritten in place. */
public final class Store {
  static final int WRITE_BYTES = Data.KEY_BYTES + Data.VALUE_BYTES;

  /** A length, which is 0 for a missing key, and room for the value. */
  static final int RESULT_BYTES = 1 + Data.VALUE_BYTES;

  private final Map<Key, byte[]> values = new HashMap<>(1 << 18);

  private record Key(long high, long low) {
    @Override
    public int hashCode() {
      return (int) (((high * 31 + low) * 0x9E3779B97F4A7C15L) >>> 32);
    }
  }

  /** The value of the key with these two halves, or null. */
  public byte[] find(long high, long low) {
    return values.get(new Key(high, low));
  }

  /** The array to write that key's value into. */
  public byte[] cell(long high, long low) {
    return values.computeIfAbsent(new Key(high, low), key -> new byte[Data.VALUE_BYTES]);
  }

  /** Stores a run of keys, each followed by its value. */
  public synchronized void apply(ByteBuffer writes) {
    while (writes.remaining() >= WRITE_BYTES) {
      writes.get(cell(writes.getLong(), writes.getLong()));
    }
  }

  /** Gives a result for each of a run of keys. */
  public synchronized byte[] read(ByteBuffer keys) {
    ByteBuffer results = ByteBuffer.allocate(keys.remaining() / Data.KEY_BYTES * RESULT_BYTES);
    while (keys.remaining() >= Data.KEY_BYTES) {
      byte[] value = find(keys.getLong(), keys.getLong());
      if (value == null) {
        results.position(results.position() + RESULT_BYTES);
      } else {
        results.put((byte) value.length).put(value);
      }
    }
    return results.array();
  }
}
