package dev.curia.replication.node;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.store.Store;
import java.io.IOException;

/** The whole replicated state: what a checkpoint holds. */
record Image<V>(Store<V> values, Store<Session> sessions) {
  Image() {
    this(new Store<>(), new Store<>());
  }

  /** Adds the entries of a whole file, unless its version is one that this replica lacks. */
  ChunkReader read(Context context, String name, Codec<V> codec) throws IOException {
    return ChunkReader.read(
        context.platform().volume(),
        name,
        new ChunkReader.Sink() {
          @Override
          public void header(Checkpoint header) {
            context.requireSupport(header.epoch().version());
          }

          @Override
          public void chunk(int kind, Decoder entries) {
            load(kind, entries, codec);
          }
        });
  }

  /** Adds the entries of one of the {@link Chunks}. */
  void load(int kind, Decoder entries, Codec<V> codec) {
    if (kind == Chunks.VALUES) {
      load(entries, values, codec);
    } else {
      load(entries, sessions, Session.CODEC);
    }
  }

  private static <T> void load(Decoder entries, Store<T> store, Codec<T> codec) {
    while (entries.remaining() > 0) {
      int length = entries.count();
      Key key = Key.wrap(entries.array(), entries.skip(length), length);
      Decoder value = entries.slice(entries.int32());
      try {
        store.put(key, codec.decode(value));
      } catch (RuntimeException e) {
        throw new IllegalStateException("the codec cannot read a stored value: " + e, e);
      }
    }
  }
}
