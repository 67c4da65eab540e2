package dev.curia.replication.checkpoint;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.apply.Image;
import dev.curia.replication.caesar.model.IdSet;
import dev.curia.replication.image.ImageLoad;
import dev.curia.replication.image.ImageWriter;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.Volume;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.platform.Context;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The state at a clean stop, so that the next start, perhaps of a later release, runs no command
 * again.
 *
 * <p>It cannot be a checkpoint: that needs a barrier, and the last replicas to stop have no quorum
 * for one. So it lies beside the checkpoint, in the same format, until the next one replaces both.
 * Its horizon names that checkpoint's barrier, and every batch whose effects it holds. The log is
 * still read for its votes and decisions.
 */
public final class StopImage<V> {
  public static final String FILE = "stop-image";

  private final Context context;
  private final Applier<?, V, ?> applier;
  private final Checkpoints checkpoints;
  private final DraftFile draftFile;
  private @Nullable Draft draft;

  private record Draft(CheckpointFile file, ImageWriter writer, Runnable done) {}

  /** A state, and the batches that it includes beyond its checkpoint's. */
  public record Loaded<V>(Image<V> image, Checkpoint header) {
    public boolean isBuiltOn(Checkpoint checkpoint) {
      return header.epoch().equals(checkpoint.epoch())
          && header.horizon().barrier() == checkpoint.horizon().barrier();
    }
  }

  public StopImage(
      Context context, Applier<?, V, ?> applier, Checkpoints checkpoints, DraftFile draftFile) {
    this.draftFile = draftFile;
    this.context = context;
    this.applier = applier;
    this.checkpoints = checkpoints;
  }

  /** Reads the file if it is there and whole. The checkpoint and the log can do without it. */
  public @Nullable Loaded<V> load() throws IOException {
    Volume volume = context.platform().volume();
    if (!volume.list().contains(FILE)) {
      return null;
    }
    try {
      Image<V> image = applier.blankImage();
      return new Loaded<>(image, ImageLoad.read(context, image, FILE).header());
    } catch (DamageException e) {
      context.warn(e.getMessage() + "; replaying the log instead");
      return null;
    }
  }

  /** Starts to write the state, which holds these batches. No checkpoint may be on its way. */
  public void take(IdSet applied, Runnable done) {
    Checkpoint base = checkpoints.outdated();
    if (base == null) {
      done.run();
      return;
    }
    Checkpoint header =
        new Checkpoint(base.epoch(), base.horizon().with(applied), 0, 0, applier.quota.baseline());
    CheckpointFile file = draftFile.begin();
    draft =
        new Draft(
            file,
            new ImageWriter(applier, header, file::append, context.limits().chunkBytes()),
            done);
  }

  public boolean canAdvance() {
    return draft != null && !draft.file().isBusy();
  }

  /** Writes one slice. */
  public void advance() {
    Draft current = draft;
    if (current != null && canAdvance() && !current.writer().advance()) {
      draft = null;
      current.file().commit(FILE, current.done());
    }
  }
}
