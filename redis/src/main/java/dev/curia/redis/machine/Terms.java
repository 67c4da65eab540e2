package dev.curia.redis.machine;

import dev.curia.redis.budget.Budget;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;

/**
 * What a unit's proposer has decided for it.
 *
 * @param version of the machine
 * @param flags some of those below
 * @param work what it may be charged; from version 2 on
 * @param turn for a heavy unit, the last turn that its proposer has seen
 */
public record Terms(int version, int flags, long work, long turn) {
  /** It needs every key, and so gets all the room that is left. */
  public static final int ALL_KEYS = 1;

  public static final int RESP3 = 2;

  /** In version 1, the proposer's memory was full. */
  public static final int MEMORY_FULL = 4;

  /** It changes nothing, so only a replica that waits for its replies runs it. */
  public static final int READS_ONLY = 8;

  /**
   * Its first step is a read that runs on every replica, however costly, to delete expired keys.
   */
  public static final int EXPIRES = 16;

  /**
   * It is one step with all the work that a request may have. The cluster runs one such at a time.
   */
  public static final int HEAVY = 32;

  /** Its caller follows its terms. */
  static final int HAS_CALLER = 64;

  /**
   * It may publish. So it conflicts with changes to subscriptions, and with its connection's other
   * such units, whose messages then have one order at every replica.
   */
  public static final int PUBLISHES = 128;

  /** The terms of a unit that is run at once, and is not logged. */
  public static Terms ofLocalRead(int version, boolean resp3) {
    return new Terms(version, READS_ONLY | HEAVY | (resp3 ? RESP3 : 0), Budget.MAX_WORK, 0);
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  Terms with(int flag) {
    return new Terms(version, flags | flag, work, turn);
  }

  /**
   * Whether it has to win the turn, by which replicas keep from running heavy units back to back.
   */
  boolean takesTurn() {
    return has(HEAVY) && !has(READS_ONLY);
  }

  void encode(Encoder out) {
    out.int8(version).int8(flags);
    if (version > 1) {
      out.varint(work);
    }
    if (takesTurn()) {
      out.int64(turn);
    }
  }

  static Terms decode(Decoder in) {
    int version = in.int8();
    if (version < 1 || version > RedisMachine.VERSION) {
      throw new MalformedException("a stored command has the unknown version " + version);
    }
    int flags = in.int8();
    if (flags >= (version == 1 ? READS_ONLY : 2 * PUBLISHES)) {
      throw new MalformedException("a stored command has the unknown flags " + flags);
    }
    Terms terms = new Terms(version, flags, version > 1 ? in.varint() : 0, 0);
    return terms.takesTurn() ? new Terms(version, flags, terms.work, in.int64()) : terms;
  }
}
