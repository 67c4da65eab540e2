package dev.curia.replication.server;

import dev.curia.replication.machine.Codec;
import org.jspecify.annotations.Nullable;

/**
 * The codec of a machine whose values stay on the heap as objects, such as a server's large
 * collections. The library cannot measure those. So the machine counts them in {@link
 * LiveMachine#dataBytes}, which must depend on the state alone, and keeps within {@link
 * Controls#room}. Every value must be read back as it was.
 *
 * @param <V> a stored value
 */
public interface LiveCodec<V> extends Codec<V> {
  /** About the heap that the value takes. It must be quick, and depend on the value alone. */
  long heapBytes(V value);

  /**
   * The value as it is now, however it changes later. It must be quick even for a large value, and
   * equal values must give equal pieces.
   */
  Pieces split(V value);

  /** Starts to put a value together from its pieces. */
  Assembly<V> assemble();

  @Override
  default boolean isLossless() {
    return true;
  }

  /** A value on its way to a checkpoint or a digest. */
  interface Pieces {
    /** The next piece, of any length, which must not change afterwards. Null after the last. */
    byte @Nullable [] next();

    /** Tells that no more pieces will be asked for. */
    default void close() {}
  }

  /**
   * A value on its way back.
   *
   * @param <V> a stored value
   */
  interface Assembly<V> {
    /** Takes over the next piece. */
    void add(byte[] piece);

    /** The value, after its last piece. */
    V finish();
  }
}
