package dev.curia.replication.checkpoint;

import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Platform;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A checkpoint on its way to disk. It replaces the old one in one step, and only when whole. */
public final class CheckpointFile {
  public static final String DRAFT = "checkpoint.tmp";

  private static final int QUEUED_CHUNKS = 8;

  /** One sync of the whole file would hold up the log's syncs for as long as it took. */
  private static final int CHUNKS_PER_SYNC = 32;

  private final Platform.Worker worker;
  private final Volume volume;
  private final long chunkBytes;
  private long size;
  private long syncedSize;
  private long queuedBytes;
  private boolean isOpen = true;

  /** Only the worker touches it. */
  private Volume.@Nullable File file;

  CheckpointFile(Context context) {
    worker = context.platform().fileWorker();
    volume = context.platform().volume();
    chunkBytes = context.limits().chunkBytes();
    worker.run(
        () -> {
          volume.delete(DRAFT);
          file = volume.open(DRAFT);
        },
        () -> {});
  }

  void append(Encoder bytes) {
    long position = size;
    size += bytes.size();
    queuedBytes += bytes.size();
    boolean sync = size - syncedSize >= CHUNKS_PER_SYNC * chunkBytes;
    syncedSize = sync ? size : syncedSize;
    worker.run(
        () -> {
          file().write(position, bytes.array(), 0, bytes.size());
          if (sync) {
            file().sync();
          }
        },
        () -> queuedBytes -= bytes.size());
  }

  /** Whether the disk is behind, so that nothing more should be appended by choice. */
  boolean isBusy() {
    return queuedBytes > QUEUED_CHUNKS * chunkBytes;
  }

  long queuedBytes() {
    return queuedBytes;
  }

  public long size() {
    return size;
  }

  /** A new checkpoint holds more than any {@link StopImage} that was built on the old one. */
  public void commit(String name, Runnable done) {
    isOpen = false;
    worker.run(
        () -> {
          file().sync();
          file().close();
          volume.rename(DRAFT, name);
          volume.syncDirectory();
          if (name.equals(Checkpoint.FILE)) {
            volume.delete(StopImage.FILE);
          }
        },
        done);
  }

  boolean isOpen() {
    return isOpen;
  }

  public void abandon() {
    isOpen = false;
    worker.run(
        () -> {
          file().close();
          volume.delete(DRAFT);
        },
        () -> {});
  }

  private Volume.File file() {
    return Objects.requireNonNull(file);
  }
}
