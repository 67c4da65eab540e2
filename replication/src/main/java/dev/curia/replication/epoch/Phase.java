package dev.curia.replication.epoch;

import org.jspecify.annotations.Nullable;

/** Where a replica stands in its cluster. {@link Lifecycle} has the order in which these follow. */
sealed interface Phase {
  /** The epoch that the replica is in, or null before it has one. */
  default @Nullable EpochRun run() {
    return null;
  }

  /** It has no state, and waits to found a cluster or to copy one. */
  record Blank() implements Phase {}

  /** It is writing down its founders, or its first checkpoint. */
  record Forming() implements Phase {}

  /** It runs batches as they are decided. */
  record Running(EpochRun run) implements Phase {}

  /** It has reached a CLOSE, which the witness or the other replica has to confirm. */
  record AwaitingWitness(EpochRun run, Close close) implements Phase {}

  /** It is ending the epoch from its own records, and gives up any CLOSE that it waited at. */
  record Settling(EpochRun run, @Nullable Close abandoned) implements Phase {}

  /** The witness has let the other replica go on alone, so this one must copy its state. */
  record StoodDown(EpochRun run) implements Phase {}

  /** It downloads a snapshot. No batch runs, or the state could get ahead of its replacement. */
  record Copying(Phase interrupted) implements Phase {
    @Override
    public @Nullable EpochRun run() {
      return interrupted.run();
    }
  }

  /** The snapshot is whole, and is being read in place of the old state. */
  record Installing(Phase interrupted) implements Phase {
    @Override
    public @Nullable EpochRun run() {
      return interrupted.run();
    }
  }
}
