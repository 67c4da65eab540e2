package dev.curia.replication.image;

import dev.curia.replication.apply.Image;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.platform.Context;
import dev.curia.replication.server.LiveCodec;
import dev.curia.replication.store.Reassembly;
import dev.curia.replication.store.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Reads a checkpoint into an image: at once, or a piece at a time while the replica goes on voting.
 */
public final class ImageLoad {
  private static final int LEAST_PIECE_BYTES = 4096;

  private final Context context;
  private final long size;
  private final ChunkReader reader;
  private final Runnable done;

  private ImageLoad(Context context, Image<?> image, long size, Runnable done) {
    this.context = context;
    this.size = size;
    this.reader = new ChunkReader(loader(context, image));
    this.done = done;
  }

  /** Starts to read a checkpoint of this size. */
  public static void start(Context context, Image<?> image, long size, Runnable done) {
    new ImageLoad(context, image, size, done).read(0);
  }

  private void read(long position) {
    int most = Math.max(LEAST_PIECE_BYTES, context.limits().chunkBytes());
    byte[] piece = new byte[(int) Math.min(most, size - position)];
    Volume volume = context.platform().volume();
    context
        .platform()
        .fileWorker()
        .run(
            () -> {
              try (Volume.File file = volume.open(Checkpoint.FILE)) {
                file.read(position, piece, 0, piece.length);
              }
            },
            () -> take(piece, position + piece.length));
  }

  private void take(byte[] piece, long end) {
    try {
      reader.feed(piece, piece.length);
    } catch (MalformedException | IOException e) {
      String path = context.platform().volume().path(Checkpoint.FILE);
      throw new UncheckedIOException(
          new DamageException(path, reader.offset(), String.valueOf(e.getMessage())));
    }
    if (end < size) {
      read(end);
    } else {
      done.run();
    }
  }

  /** Adds the entries of a whole file, unless its version is one that this replica lacks. */
  public static ChunkReader read(Context context, Image<?> image, String name) throws IOException {
    return ChunkReader.read(context.platform().volume(), name, loader(context, image));
  }

  /** What adds the entries of one file's {@link Chunks}. */
  private static ChunkReader.Sink loader(Context context, Image<?> image) {
    Map<Integer, Consumer<Decoder>> byKind = new HashMap<>();
    for (int index = 0; index < Chunks.TABLES.size(); index++) {
      Table<?> table = image.tables().get(index);
      byKind.put(Chunks.TABLES.get(index).whole(), entries -> load(entries, table::load));
      byKind.put(Chunks.TABLES.get(index).pieces(), table.reassembly()::feed);
    }
    return new ChunkReader.Sink() {
      @Override
      public void header(Checkpoint header) {
        context.requireOwnMachine(header.epoch().version());
        context.requireSupport(header.epoch().version());
      }

      @Override
      public void chunk(int kind, Decoder content) {
        try {
          byKind.getOrDefault(kind, end -> {}).accept(content);
        } catch (RuntimeException e) {
          throw new IllegalStateException("the codec cannot read a stored value: " + e, e);
        }
      }
    };
  }

  /** What gives a visitor each value of one file's {@link Chunks}, and keeps none. */
  public static <V> ChunkReader.Sink valuesTo(LiveCodec<V> codec, BiConsumer<Key, V> visitor) {
    Chunks.Kinds values = Chunks.TABLES.getFirst();
    Reassembly<V> large = new Reassembly<>(visitor, codec);
    return (kind, content) -> {
      if (kind == values.whole()) {
        load(content, (key, bytes) -> visitor.accept(key, codec.decode(bytes)));
      } else if (kind == values.pieces()) {
        large.feed(content);
      }
    };
  }

  private static void load(Decoder entries, BiConsumer<Key, Decoder> sink) {
    while (entries.remaining() > 0) {
      int length = entries.count();
      Key key = Key.wrap(entries.array(), entries.skip(length), length);
      sink.accept(key, entries.slice(entries.int32()));
    }
  }
}
