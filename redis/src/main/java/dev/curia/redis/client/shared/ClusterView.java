package dev.curia.redis.client.shared;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.command.FirstVersion;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Terms;
import dev.curia.redis.machine.Unit;
import dev.curia.redis.machine.UnitKeys;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Status;
import dev.curia.replication.server.ReplicaLoop;

/**
 * This replica as its clients use it, and the limits that follow from the cluster's last status.
 */
public final class ClusterView {
  /** All connections together may hold this part of the heap. */
  private static final int HEAP_PER_BUFFERED_BYTE = 6;

  /** What a unit may hold beyond its largest step: keys, and its terms. */
  private static final int UNIT_OVERHEAD_BYTES = 192 << 10;

  // Saying "all keys" saves CPU, but on a long link its conflicts would cost a round trip.
  private static final int UNIT_KEYS_NEARBY = 12;
  private static final int UNIT_KEYS_FAR_APART = 4096;

  public final RedisMachine machine;
  public final ReplicaLoop<Unit, Value, Outcome> loop;
  public Status.Memory memory = Status.Memory.UNLIMITED;
  boolean isWan;
  private int version = RedisMachine.VERSION;

  public ClusterView(RedisMachine machine, ReplicaLoop<Unit, Value, Outcome> loop) {
    this.machine = machine;
    this.loop = loop;
    observe(loop.status());
  }

  public UnitKeys footprint() {
    return new UnitKeys(
        () -> isWan ? UNIT_KEYS_FAR_APART : UNIT_KEYS_NEARBY,
        key -> loop.peek(state -> state.get(key) != null));
  }

  public void observe(Status status) {
    isWan = status.longLinks();
    memory = status.memory();
    machine.observe(memory);
    // A replica that has no cluster yet must not send units that no budget holds.
    version = status.version().machine() == 1 ? 1 : RedisMachine.VERSION;
  }

  /** The terms of a unit that is sent now. */
  public Terms terms(int flags, long work) {
    if (version == 1) {
      return new Terms(
          1,
          (flags & (Terms.ALL_KEYS | Terms.RESP3)) | (isPastLimit() ? Terms.MEMORY_FULL : 0),
          0,
          0);
    }
    return new Terms(
        version, flags, work, (flags & Terms.HEAVY) == 0 ? 0 : loop.peek(RedisMachine::turn));
  }

  /** Only version 1, or a limit that was lowered, leaves the data past its limit. */
  public boolean isPastLimit() {
    return machine.census().usedBytes() > memory.limitBytes();
  }

  /** The most bytes in one step, such as a transaction. */
  public int maxStepBytes() {
    return memory.maxCommandBytes() - UNIT_OVERHEAD_BYTES;
  }

  public int maxRequestBytes() {
    return Math.min(maxStepBytes(), version == 1 ? FirstVersion.REQUEST_BYTES : Request.MAX_BYTES);
  }

  /**
   * The hard limit on a request. It is lower in a small heap, where the collector takes more of the
   * time.
   */
  public long maxWork() {
    return Math.min(Budget.MAX_WORK, memory.heapBytes() / 2 * 3);
  }

  public long maxBufferedBytes() {
    return memory.heapBytes() / HEAP_PER_BUFFERED_BYTE;
  }
}
