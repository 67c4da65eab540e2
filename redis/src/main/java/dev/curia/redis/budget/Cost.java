package dev.curia.redis.budget;

/**
 * What things cost, in units of about a nanosecond on a small server. They decide where a unit
 * stops, so they are part of the format: a change needs a new version of the machine.
 */
public final class Cost {
  public static final long MICROSECOND = 1_000;
  public static final long MILLISECOND = 1_000_000;

  /** Bytes that are copied, compared or hashed for one unit. */
  public static final int BYTES_PER_UNIT = 3;

  /** Bytes that are allocated for one unit. */
  public static final int NEW_BYTES_PER_UNIT = 2;

  public static final int REQUEST = 100;
  public static final int ARGUMENT = 15;

  /** To find a key or a member, which may miss the processor's cache. */
  public static final int LOOKUP = 120;

  /** To add or remove one, once it is found. */
  public static final int CHANGE = 120;

  /** To reach the next element of a collection. */
  public static final int ELEMENT = 20;

  /** To reach the next key or member, which lie all over the heap. */
  public static final int MEMBER = 50;

  /** For each level of a tree, or each comparison of a sort. */
  public static final int COMPARISON = 25;

  /** To write one element of a reply. */
  public static final int REPLY = 25;

  /** For each byte that is looked at by itself. */
  public static final int BYTE = 3;

  public static final int SCRIPT_STEP = 16;

  private Cost() {}
}
