package dev.curia.replication.checkpoint;

import dev.curia.replication.log.Volume;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.platform.Context;
import dev.curia.replication.wire.PeerMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sends pieces of this replica's checkpoint. Each peer keeps the file that it started with. */
public final class SnapshotSource {
  private static final long IDLE_MICROS = 10_000_000;

  /** More than a receiver asks for at a time. Past it, requests are dropped. */
  private static final int MAX_QUEUED_READS = 64;

  private final Context context;
  private final Outbox outbox;
  private final Map<String, Transfer> transfers = new TreeMap<>();
  private int queuedReads;

  private final class Transfer {
    private final long number;
    private long usedMicros;

    /** Only the worker touches it. */
    private Volume.@Nullable File file;

    Transfer(long number) {
      this.number = number;
    }

    byte[] read(long offset) throws IOException {
      if (file == null) {
        file = context.platform().volume().open(Checkpoint.FILE);
      }
      long left = Math.max(0, file.size() - offset);
      byte[] piece = new byte[(int) Math.min(left, context.limits().chunkBytes())];
      file.read(offset, piece, 0, piece.length);
      return piece;
    }

    void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }
  }

  public SnapshotSource(Context context, Outbox outbox) {
    this.context = context;
    this.outbox = outbox;
  }

  /** Call it only when there is a checkpoint. */
  public void onRequest(String from, PeerMessage.SnapshotRequest request) {
    Transfer known = transfers.get(from);
    boolean isNew = known == null || known.number != request.transfer();
    if (queuedReads >= MAX_QUEUED_READS
        || request.offset() < 0
        || (isNew && request.offset() > 0)) {
      return;
    }
    if (isNew) {
      end(from);
    }
    Transfer transfer = transfers.computeIfAbsent(from, name -> new Transfer(request.transfer()));
    transfer.usedMicros = context.nowMicros();
    List<byte[]> piece = new ArrayList<>(1);
    queuedReads++;
    context
        .platform()
        .fileWorker()
        .run(
            () -> piece.add(transfer.read(request.offset())),
            () -> {
              queuedReads--;
              outbox.send(
                  from,
                  new PeerMessage.SnapshotPiece(transfer.number, request.offset(), piece.get(0)));
            });
  }

  /** Closes idle files, which may be all that keeps an old checkpoint on disk. */
  public void tick() {
    long longAgo = context.nowMicros() - IDLE_MICROS;
    for (String name : List.copyOf(transfers.keySet())) {
      if (Objects.requireNonNull(transfers.get(name)).usedMicros < longAgo) {
        end(name);
      }
    }
  }

  public void close() {
    List.copyOf(transfers.keySet()).forEach(this::end);
  }

  private void end(String name) {
    Transfer ended = transfers.remove(name);
    if (ended != null) {
      context.platform().fileWorker().run(ended::close, () -> {});
    }
  }
}
