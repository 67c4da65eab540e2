package dev.curia.etcd.store;

import dev.curia.etcd.proto.Fact;

/** A value in the library's store. */
public sealed interface Entry permits Block, Entry.Other {
  /** The heap that it takes, with its place in the store. */
  long heapBytes();

  /** All that is not a change of a key. */
  record Other(Fact fact) implements Entry {
    private static final int OBJECT_BYTES = 320;

    @Override
    public long heapBytes() {
      return switch (fact.getFactCase()) {
        // There is one of each, which must be written even when memory is full.
        case MARKS, AUTH, FACT_NOT_SET -> 0;
        // A renewal is not ordered with writes, so it must not change what they find free.
        case LEASE -> OBJECT_BYTES;
        case USER -> bytesWith(fact.getUser().getRolesCount());
        case ROLE -> bytesWith(fact.getRole().getPermissionsCount());
      };
    }

    private long bytesWith(int parts) {
      return (1L + parts) * OBJECT_BYTES + 3L * fact.getSerializedSize();
    }
  }
}
