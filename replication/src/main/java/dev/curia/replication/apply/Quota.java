package dev.curia.replication.apply;

import dev.curia.replication.model.Baseline;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Stamp;
import dev.curia.replication.server.Room;
import dev.curia.replication.store.Meter;
import java.util.function.LongSupplier;

/**
 * Says how much each command may add to the data, alike on every replica.
 *
 * <p>Replicas run batches that commute in different orders, so they agree on the total only at a
 * barrier. A barrier gets all the room that is left. What it leaves is divided among the voters,
 * and each other batch carries a part of its proposer's {@code Share}.
 */
public final class Quota implements Meter {
  private final LongSupplier usedBytes;
  private Baseline baseline = Baseline.NONE;
  private Runnable pulse = () -> {};
  private boolean isExact;
  private long ceilingBytes;
  private long usedAtCommand;
  private long storedBytes;
  private long refusals;

  Quota(LongSupplier usedBytes) {
    this.usedBytes = usedBytes;
  }

  public void onPulse(Runnable action) {
    pulse = action;
  }

  public Baseline baseline() {
    return baseline;
  }

  public void adopt(Baseline loaded) {
    baseline = loaded;
  }

  public long usedBytes() {
    return usedBytes.getAsLong();
  }

  void beginBatch(Epoch epoch, Stamp stamp, boolean isBarrier) {
    isExact = isBarrier;
    if (isBarrier) {
      Capacity told = stamp.capacity();
      baseline = new Baseline(stamp.mayRaise() ? told : told.min(baseline.capacity()), 0);
      ceilingBytes = baseline.capacity().growthLimitBytes();
    } else {
      double part = (double) stamp.parts() / Stamp.WHOLE;
      ceilingBytes = usedBytes() + (long) (part * baseline.shareBytes(epoch));
    }
  }

  void beginCommand() {
    usedAtCommand = usedBytes();
  }

  /** Call it after each batch that says ALL, and at the start of an epoch. */
  public void afterBarrier() {
    baseline = new Baseline(baseline.capacity(), usedBytes());
  }

  @Override
  public Room room() {
    Capacity capacity = baseline.capacity();
    long free = Math.max(0, ceilingBytes - usedAtCommand);
    long reserve = isExact ? Math.max(0, capacity.dataBytes() - usedAtCommand) - free : 0;
    return new Room(capacity.dataBytes(), capacity.heapBytes(), free, reserve, isExact);
  }

  @Override
  public void pulse() {
    pulse.run();
  }

  @Override
  public void noteStored(long bytes) {
    storedBytes += bytes;
  }

  @Override
  public void noteRefusal() {
    refusals++;
  }

  /** A count, which only grows, of the bytes that commands have stored. */
  public long storedBytes() {
    return storedBytes;
  }

  /** A count, which only grows, of the requests that were refused for lack of room. */
  public long refusals() {
    return refusals;
  }

  /**
   * How much the data may take with what a checkpoint or a digest holds, before batches wait for
   * that.
   */
  public long mostBytes() {
    Capacity capacity = baseline.capacity();
    return Math.max(capacity.dataBytes(), usedBytes()) + capacity.heapBytes() / 32;
  }
}
