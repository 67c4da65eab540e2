package dev.curia.redis.client.shared;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.command.Caller;
import dev.curia.redis.command.FirstVersion;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Steps;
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
  private static final int OWN_WORK_PER_BYTE = 8;

  public final RedisMachine machine;
  public final ReplicaLoop<Unit, Value, Outcome> loop;
  public Status.Memory memory = Status.Memory.UNLIMITED;
  boolean isWan;
  public int version = RedisMachine.VERSION;

  /** This replica's. */
  public final String name;

  public ClusterView(RedisMachine machine, ReplicaLoop<Unit, Value, Outcome> loop) {
    this.machine = machine;
    this.loop = loop;
    Status status = loop.status();
    name = status.name();
    observe(status);
  }

  public UnitKeys footprint() {
    return new UnitKeys(
        () -> isWan ? UNIT_KEYS_FAR_APART : UNIT_KEYS_NEARBY,
        key -> loop.peek(state -> state.get(key) != null),
        machine::strays);
  }

  public void observe(Status status) {
    isWan = status.longLinks();
    memory = status.memory();
    machine.observe(memory);
    // A replica that has no cluster yet must not send units that no budget holds.
    version = status.version().machine() == 1 ? 1 : RedisMachine.VERSION;
  }

  /**
   * The unit of some steps, as it is sent now. One that version 1 would misread is of version 2 in
   * any case, and the library holds it back.
   */
  public Unit unit(UnitKeys footprint, Steps steps, Allowance.Plan plan, Caller caller) {
    int flags = plan.flags();
    Terms terms;
    if (version == 1 && caller.isPlain() && !steps.needsVersionTwo()) {
      terms =
          new Terms(
              1,
              (flags & (Terms.ALL_KEYS | Terms.RESP3)) | (isPastLimit() ? Terms.MEMORY_FULL : 0),
              0,
              0);
    } else {
      boolean notifies =
          !machine.settings().notifications().isEmpty() && !plan.has(Terms.READS_ONLY);
      terms =
          new Terms(
              RedisMachine.VERSION,
              flags | (notifies ? Terms.PUBLISHES : 0),
              plan.work(),
              plan.has(Terms.HEAVY) ? loop.peek(RedisMachine::turn) : 0);
    }
    return Unit.of(footprint, steps, plan.from(), plan.to(), terms, caller);
  }

  /** The unit of all the steps, which the server sends of its own accord. */
  public Unit ownUnit(UnitKeys footprint, Steps steps, int flags) {
    long work = Allowance.MAX_LIGHT_WORK + (long) OWN_WORK_PER_BYTE * steps.size();
    return unit(footprint, steps, new Allowance.Plan(0, steps.size(), work, flags), Caller.SERVER);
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
