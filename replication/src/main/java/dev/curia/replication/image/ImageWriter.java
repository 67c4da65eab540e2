package dev.curia.replication.image;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.apply.Suspects;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.store.Copy;
import dev.curia.replication.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Encodes an image as it is now into {@link Chunks}, a slice at a time. */
public final class ImageWriter {
  public final ImageCopy copy;
  private final Chunks chunks;
  private final int chunkBytes;
  private final List<Lane> lanes = new ArrayList<>();

  public ImageWriter(
      Applier<?, ?, ?> applier, Checkpoint header, Consumer<Encoder> sink, int chunkBytes) {

    this.chunks = new Chunks(header, sink);
    this.chunkBytes = chunkBytes;
    boolean inPieces = header.epoch().version().curia() > 1;
    this.copy =
        new ImageCopy(applier.image(), applier.quota, Store.Purpose.COPY, inPieces, this::sink);
  }

  /** Writes about one chunk, and tells whether any more are to come. */
  public boolean advance() {
    boolean more = copy.advance(chunkBytes);
    RuntimeException failure = copy.failure();
    if (failure != null) {
      throw Suspects.stop(failure);
    }
    if (!more) {
      lanes.forEach(lane -> lane.endChunkAt(1));
      chunks.add(Chunks.begin(Chunks.END, 0));
    }
    return more;
  }

  private Copy.Sink sink(Chunks.Kinds kinds) {
    Lane whole = new Lane(kinds.whole());
    Lane pieces = new Lane(kinds.pieces());
    lanes.addAll(List.of(whole, pieces));
    return new Copy.Sink() {
      @Override
      public Encoder entries() {
        return whole.chunk;
      }

      @Override
      public void endEntry() {
        whole.endChunkAt(chunkBytes);
      }

      @Override
      public Encoder stream() {
        return pieces.chunk;
      }

      @Override
      public void endBytes(boolean endsEntry) {
        pieces.endChunkAt(chunkBytes);
      }
    };
  }

  /** The chunk of one kind that is being filled. */
  private final class Lane {
    private final int kind;
    private Encoder chunk;

    Lane(int kind) {
      this.kind = kind;
      this.chunk = Chunks.begin(kind, 0);
    }

    void endChunkAt(int bytes) {
      if (chunk.size() - Chunks.FRAME_BYTES - 1 >= bytes) {
        chunks.add(chunk);
        chunk = Chunks.begin(kind, bytes + bytes * 5 / 8);
      }
    }
  }
}
