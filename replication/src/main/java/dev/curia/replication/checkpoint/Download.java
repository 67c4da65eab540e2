package dev.curia.replication.checkpoint;

import dev.curia.replication.image.ChunkReader;
import dev.curia.replication.image.Chunks;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.platform.Context;
import dev.curia.replication.wire.PeerMessage;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One attempt to copy a peer's checkpoint into a new file. */
public final class Download implements ChunkReader.Sink {
  private static final int WINDOW = 16;
  private static final long RETRY_MICROS = 100_000;
  private static final long GIVE_UP_MICROS = 2_000_000;

  public final Peer source;

  private final Context context;
  private final Outbox outbox;
  private final DraftFile draftFile;

  private final Function<Checkpoint, @Nullable Checkpoint> adoption;
  private final ChunkReader reader = new ChunkReader(this);
  private final long number;

  /** Pieces that overtook an earlier one. */
  private final Map<Long, byte[]> early = new HashMap<>();

  private long received;
  private long requested;
  private int pieceBytes;
  private long progressMicros;
  private long askedMicros;

  private @Nullable Copy copy;
  private boolean useless;

  /** This replica's own header for the state, and the file that is written under it. */
  public record Copy(Checkpoint header, CheckpointFile file, Chunks chunks) {}

  /** The adoption turns the source's header into this replica's, or gives null if it is no use. */
  public Download(
      Context context,
      Outbox outbox,
      DraftFile draftFile,
      Peer source,
      Function<Checkpoint, @Nullable Checkpoint> adoption) {
    this.context = context;
    this.outbox = outbox;
    this.draftFile = draftFile;
    this.source = source;

    this.adoption = adoption;
    this.number = context.platform().random().nextLong();
    this.progressMicros = context.nowMicros();
  }

  /** Throws {@link MalformedException} at damage. */
  public void onPiece(PeerMessage.SnapshotPiece piece) throws IOException {
    if (piece.transfer() != number || piece.offset() < received || piece.bytes().length == 0) {
      return;
    }
    early.put(piece.offset(), piece.bytes());
    for (byte[] next = early.remove(received); next != null; next = early.remove(received)) {
      pieceBytes = Math.max(pieceBytes, next.length);
      received += next.length;
      progressMicros = context.nowMicros();
      reader.feed(next, next.length);
    }
  }

  /** Keeps the window full, unless the disk is behind. */
  public void ask() {
    long now = context.nowMicros();
    if (copy != null && copy.file().isBusy()) {
      progressMicros = now;
      return;
    }
    if (now - Math.max(askedMicros, progressMicros) > RETRY_MICROS + 4 * source.roundTripMicros()) {
      requested = received;
    }
    requested = Math.max(requested, received);
    // The first piece opens the file and shows the size of the others.
    while (requested < received + Math.max(1, (long) WINDOW * pieceBytes)) {
      outbox.send(source.name, new PeerMessage.SnapshotRequest(number, requested));
      requested += Math.max(1, pieceBytes);
      askedMicros = now;
    }
  }

  public boolean isFutile() {
    // Nothing runs here meanwhile, so a source that has gone silent gets little time.
    long patience = source.isReachable() ? GIVE_UP_MICROS : 2 * RETRY_MICROS;
    return useless
        || !source.isConnected()
        || context.nowMicros() - progressMicros > patience + 8 * source.roundTripMicros();
  }

  public boolean isComplete() {
    return reader.isComplete() && !useless;
  }

  /** Null until the header has come and proved useful. */
  public @Nullable Copy copy() {
    return copy;
  }

  @Override
  public void header(Checkpoint theirs) {
    Checkpoint own = adoption.apply(theirs);
    useless = own == null;
    if (own != null) {
      CheckpointFile file = draftFile.begin();
      copy = new Copy(own, file, new Chunks(own, file::append));
    }
  }

  @Override
  public void chunk(int kind, Decoder content) {
    if (copy != null) {
      int length = content.remaining();
      copy.chunks().add(Chunks.begin(kind, length).raw(content.array(), content.skip(0), length));
    }
  }
}
