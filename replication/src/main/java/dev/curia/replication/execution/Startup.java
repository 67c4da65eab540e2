package dev.curia.replication.execution;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.apply.Image;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.checkpoint.Checkpoints;
import dev.curia.replication.checkpoint.StopImage;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.image.ChunkReader;
import dev.curia.replication.image.ImageLoad;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.platform.Context;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Brings a replica back to where its last process left it: the state on disk, and then the log. */
public final class Startup<V> implements Journal.Replay {
  private final Context context;
  private final Lifecycle lifecycle;
  private final Applier<?, V, ?> applier;
  private final Checkpoints checkpoints;
  private final StopImage<V> stopImage;
  private final BatchRunner<?> runner;
  private final EpochChanges<V> epochs;
  private final Execution execution;

  public Startup(
      Context context,
      Lifecycle lifecycle,
      Applier<?, V, ?> applier,
      Checkpoints checkpoints,
      StopImage<V> stopImage,
      BatchRunner<?> runner,
      EpochChanges<V> epochs,
      Execution execution) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.applier = applier;
    this.checkpoints = checkpoints;
    this.stopImage = stopImage;
    this.runner = runner;
    this.epochs = epochs;
    this.execution = execution;
  }

  /** Reads the state from disk, and gives the first segment of the log to replay. */
  public long loadState() throws IOException {
    ChunkReader file = loadStopImage();
    if (file == null) {
      Image<V> image = applier.blankImage();
      file = ImageLoad.read(context, image, Checkpoint.FILE);
      epochs.install(file.header(), image);
    }
    checkpoints.adopt(file.header(), file.offset());
    return file.header().logStart();
  }

  /** Gives the checkpoint that the image was built on, or null if there is no such image. */
  private @Nullable ChunkReader loadStopImage() throws IOException {
    StopImage.Loaded<V> stop = stopImage.load();
    if (stop == null) {
      return null;
    }
    ChunkReader file =
        ChunkReader.read(context.platform().volume(), Checkpoint.FILE, (kind, entries) -> {});
    if (!stop.isBuiltOn(file.header())) {
      return null;
    }
    epochs.install(file.header(), stop.image());
    applier.quota.adopt(stop.header().baseline());
    runner.skip(stop.header().horizon().ids());
    return file;
  }

  @Override
  public void entry(long epoch, Entry entry, long position) {
    EpochRun run = runFor(epoch);
    if (run != null) {
      context.platform().observer().replayed(run.epoch, entry);
      run.caesar.replay(entry, position);
      execution.runUntil(Long.MAX_VALUE);
    }
  }

  @Override
  public void mark(long epoch, int kind) {
    if (runFor(epoch) != null) {
      epochs.replayMark(kind);
    }
  }

  /** Null for an epoch that the state has left behind. */
  private @Nullable EpochRun runFor(long epoch) {
    EpochRun run = lifecycle.run();
    if (run == null || epoch > run.number()) {
      throw new MalformedException("it belongs to a later checkpoint than the one beside it");
    }
    return epoch == run.number() ? run : null;
  }
}
