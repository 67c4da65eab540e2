package dev.curia.redis.machine;

import dev.curia.redis.command.Block;
import dev.curia.replication.machine.Codec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What running a unit gave. It stops early after long replies, much work or much new data, or at a
 * blocked pop.
 */
public final class Outcome {
  /** The library stores results only for sessions, which the server does not use. */
  public static final Codec<Outcome> CODEC =
      Codec.of(
          (outcome, out) -> out.bytes(outcome.replies).varint(outcome.consumedBytes),
          in -> new Outcome(in.bytes(), (int) in.varint(), null, List.of()));

  static final Outcome UNWANTED = new Outcome(new byte[0], 0, null, List.of());

  private final byte[] replies;
  private final int consumedBytes;
  private final @Nullable Block block;
  private final List<Long> watchMarks;

  Outcome(byte[] replies, int consumedBytes, @Nullable Block block, List<Long> watchMarks) {
    this.replies = replies;
    this.consumedBytes = consumedBytes;
    this.block = block;
    this.watchMarks = watchMarks;
  }

  /** The encoded replies of the steps that ran. */
  public byte[] replies() {
    return replies;
  }

  /** The length of the steps that ran. */
  public int consumedBytes() {
    return consumedBytes;
  }

  /** What the next step waits for, if that is why the unit stopped. */
  public @Nullable Block block() {
    return block;
  }

  /** The marks of the keys of the unit's WATCH, if it ran. */
  public List<Long> watchMarks() {
    return watchMarks;
  }
}
