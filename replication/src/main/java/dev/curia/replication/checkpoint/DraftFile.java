package dev.curia.replication.checkpoint;

import dev.curia.replication.platform.Context;
import org.jspecify.annotations.Nullable;

/**
 * Owns the one temporary file, which a checkpoint, a snapshot and a stop image are each written to.
 * Were two to use it at once, one would be renamed into place with the other's bytes.
 */
public final class DraftFile {
  private final Context context;
  private @Nullable CheckpointFile user;

  public DraftFile(Context context) {
    this.context = context;
  }

  /** Starts the file anew. Its last user must have committed or abandoned it. */
  CheckpointFile begin() {
    if (user != null && user.isOpen()) {
      throw new IllegalStateException("two writers want the draft of the checkpoint");
    }
    user = new CheckpointFile(context);
    return user;
  }
}
