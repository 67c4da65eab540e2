package dev.curia.replication.node;

import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.MalformedException;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads the checkpoint into an image, a piece at a time, while the replica goes on voting. */
final class ImageLoad {
  private static final int LEAST_PIECE_BYTES = 4096;

  private final Context context;
  private final long size;
  private final ChunkReader reader;
  private final Runnable done;

  private ImageLoad(Context context, Image<?> image, long size, Runnable done) {
    this.context = context;
    this.size = size;
    this.reader = new ChunkReader(image.loader(context));
    this.done = done;
  }

  /** Starts to read a checkpoint of this size. */
  static void start(Context context, Image<?> image, long size, Runnable done) {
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
}
