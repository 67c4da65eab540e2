package dev.curia.redis.machine;

import dev.curia.redis.command.BlockingWait;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What running a unit gave. It stops early after long replies, at a blocked pop, or for a {@link
 * Stop}.
 */
public final class Outcome {
  /** The library stores results only for sessions, which the server does not use. */
  public static final Codec<Outcome> CODEC =
      Codec.of(
          (outcome, out) -> out.bytes(outcome.replies()).varint(outcome.consumedBytes),
          in ->
              new Outcome(
                  List.of(in.bytes()), (int) in.varint(), null, List.of(), Stop.NONE, 0, 0));

  static final Outcome UNWANTED = new Outcome(List.of(), 0, null, List.of(), Stop.NONE, 0, 0);

  private final List<byte[]> pieces;
  private final int consumedBytes;
  private final @Nullable BlockingWait block;
  private final List<Long> watchMarks;
  private final Stop stop;
  private final long work;
  private final int database;

  /** Why the next step has left nothing behind, and has to be sent again on other terms. */
  public enum Stop {
    NONE,
    /** It needs more work than the unit was allowed. */
    WORK,
    /** It is a costly read among writes, which every replica and every restart would run. */
    READ,
    /** It is a read that has to delete an expired key. */
    EXPIRY,
    /** It needs more room than its batch's share. */
    ROOM,
    /** It is a script that needs keys which it did not declare. */
    KEYS,

    /** Another replica's heavy unit came first. */
    TURN
  }

  Outcome(
      List<byte[]> pieces,
      int consumedBytes,
      @Nullable BlockingWait block,
      List<Long> watchMarks,
      Stop stop,
      long work,
      int database) {
    this.database = database;
    this.pieces = pieces;
    this.consumedBytes = consumedBytes;
    this.block = block;
    this.watchMarks = watchMarks;
    this.stop = stop;
    this.work = work;
  }

  /** The encoded replies of the steps that ran, in pieces. */
  public List<byte[]> pieces() {
    return pieces;
  }

  /** The same, copied into one array. */
  public byte[] replies() {
    Encoder all = new Encoder();
    pieces.forEach(piece -> all.raw(piece, 0, piece.length));
    return all.toBytes();
  }

  /** The length of the steps that ran. */
  public int consumedBytes() {
    return consumedBytes;
  }

  /** What the next step waits for, if that is why the unit stopped. */
  public @Nullable BlockingWait block() {
    return block;
  }

  /** The marks of the keys of the unit's WATCH, if it ran. */
  public List<Long> watchMarks() {
    return watchMarks;
  }

  public Stop stop() {
    return stop;
  }

  /** The work that the unit was charged. */
  public long work() {
    return work;
  }

  /** The database that the connection is in afterwards. */
  public int database() {
    return database;
  }
}
