package dev.curia.replication.store;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.server.LiveCodec;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Puts entries together from the stream of a {@link Copy}, which may be cut inside any piece. */
public final class Reassembly<V> {
  private final BiConsumer<Key, V> sink;
  private final LiveCodec<V> codec;
  private @Nullable Key key;
  private LiveCodec.Assembly<V> value;
  private byte @Nullable [] piece;
  private int filled;

  public Reassembly(BiConsumer<Key, V> sink, LiveCodec<V> codec) {
    this.sink = sink;
    this.codec = codec;
    this.value = codec.assemble();
  }

  /** Takes the next part of the stream. */
  public void feed(Decoder in) {
    while (in.remaining() > 0) {
      if (piece == null) {
        int length = Math.toIntExact(in.varint()) - 1;
        if (length < 0) {
          sink.accept(Objects.requireNonNull(key), value.finish());
          key = null;
          value = codec.assemble();
          continue;
        }
        piece = new byte[length];
        filled = 0;
      }
      int count = Math.min(in.remaining(), piece.length - filled);
      System.arraycopy(in.array(), in.skip(count), piece, filled, count);
      filled += count;
      if (filled == piece.length) {
        take(piece);
        piece = null;
      }
    }
  }

  private void take(byte[] whole) {
    if (key == null) {
      key = Key.wrap(whole);
    } else {
      value.add(whole);
    }
  }
}
