package dev.curia.replication.node;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.store.Reassembly;
import dev.curia.replication.store.Table;
import java.io.IOException;

/** The whole replicated state: what a checkpoint holds. */
record Image<V>(Table<V> values, Table<Session> sessions) {
  Image(Codec<V> codec) {
    this(new Table<>(codec), new Table<>(Session.CODEC));
  }

  /** Adds the entries of a whole file, unless its version is one that this replica lacks. */
  ChunkReader read(Context context, String name) throws IOException {
    return ChunkReader.read(context.platform().volume(), name, loader(context));
  }

  /** What adds the entries of one file's {@link Chunks}. */
  ChunkReader.Sink loader(Context context) {
    Reassembly<?> valuesInPieces = values.reassembly();
    Reassembly<?> sessionsInPieces = sessions.reassembly();
    return new ChunkReader.Sink() {
      @Override
      public void header(Checkpoint header) {
        context.requireSupport(header.epoch().version());
      }

      @Override
      public void chunk(int kind, Decoder content) {
        try {
          switch (kind) {
            case Chunks.VALUES -> load(content, values);
            case Chunks.VALUE_PIECES -> valuesInPieces.feed(content);
            case Chunks.SESSION_PIECES -> sessionsInPieces.feed(content);
            default -> load(content, sessions);
          }
        } catch (RuntimeException e) {
          throw new IllegalStateException("the codec cannot read a stored value: " + e, e);
        }
      }
    };
  }

  private static void load(Decoder entries, Table<?> table) {
    while (entries.remaining() > 0) {
      int length = entries.count();
      Key key = Key.wrap(entries.array(), entries.skip(length), length);
      table.load(key, entries.slice(entries.int32()));
    }
  }
}
