package dev.curia.redis.data;

/** A value with elements. One that is stored is never empty. */
public abstract sealed class CollectionValue extends Value permits ListValue, MemberTable {
  /** A collection that weighs this much takes no more: each must fit in one stored record. */
  public static final long MAX_BYTES = 512 << 20;

  /** The {@link #bytes} that the keyspace last counted for this value. */
  long countedBytes;

  public abstract int size();
}
