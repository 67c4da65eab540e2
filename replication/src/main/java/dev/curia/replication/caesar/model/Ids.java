package dev.curia.replication.caesar.model;

/** A command's id is one number: its seq, above three bits for its proposer. */
public final class Ids {
  /** No command. */
  public static final long NONE = -1;

  /** The most replicas in one epoch. */
  public static final int MAX_REPLICAS = 7;

  private Ids() {}

  /** The id with these parts. */
  public static long of(int proposer, long seq) {
    return seq << 3 | proposer;
  }

  /** The replica that proposed the command. */
  public static int proposer(long id) {
    return (int) (id & 7);
  }

  /** The command's number among its proposer's. */
  public static long seq(long id) {
    return id >>> 3;
  }

  /** The id as people read it: proposer, dot, seq. */
  public static String toString(long id) {
    return proposer(id) + "." + seq(id);
  }
}
