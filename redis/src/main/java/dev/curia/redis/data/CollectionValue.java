package dev.curia.redis.data;

import dev.curia.redis.budget.Cost;
import dev.curia.replication.server.Room;

/**
 * A value with elements. One that is stored is never empty, but for a stream. Its public methods
 * charge for their work, and record how to take it back.
 */
public abstract sealed class CollectionValue extends Value
    permits ListValue, MemberTable, StreamValue {
  /** A collection that weighs this much takes no more. */
  public static final long MAX_BYTES = 512 << 20;

  /** The objects of an empty collection, beyond what version 1 counts. */
  private static final int OWN_BYTES = 144;

  /** Those of the keyspace that last gave it out. */
  Changes changes;

  /** The request in which it needs no more records, since it is new or has been saved whole. */
  long savedIn;

  long bytes;
  long paddingBytes;

  // What the census last counted for this value.
  long countedBytes;
  long countedPadding;

  CollectionValue(Changes changes, long emptyBytes) {
    this.changes = changes;
    savedIn = changes == Changes.NONE ? 0 : changes.request;
    bytes = emptyBytes;
    changes.budget.keep(emptyBytes + OWN_BYTES);
  }

  @Override
  public final long bytes() {
    return bytes;
  }

  @Override
  public final long heapBytes() {
    return bytes + paddingBytes + OWN_BYTES;
  }

  final boolean needsUndo() {
    return changes.isRecording() && savedIn != changes.request;
  }

  /** Counts an element's array in or out, with a sign of 1 or -1. */
  final void count(int sign, int overheadBytes, byte[] array) {
    bytes += sign * (overheadBytes + (long) array.length);
    paddingBytes += sign * Room.paddingBytes(array.length);
  }

  final void keep(int overheadBytes, int length) {
    changes.budget.keep(overheadBytes + length + Room.paddingBytes(length));
  }

  /** Charges for reaching an element, and for one pass over it by whoever gets it. */
  final void visit(int cost, int length) {
    changes.budget.spend(cost + length / (4 * Cost.BYTES_PER_UNIT));
  }

  public abstract int size();

  /** Whether its key goes, now that it has no elements. */
  public boolean isVoid() {
    return size() == 0;
  }
}
