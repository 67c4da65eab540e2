package dev.curia.replication.apply;

import dev.curia.replication.machine.Codec;

/**
 * A command that waits for its time.
 *
 * @param atMicros the time
 * @param serial tells it from the timers that its key has before and after it
 * @param command its bytes
 */
@SuppressWarnings("ArrayRecordComponent")
public record Timer(long atMicros, long serial, byte[] command) {
  /** The most that a timer's key and command may have together. */
  static final int MAX_BYTES = 64 << 10;

  static final Codec<Timer> CODEC =
      Codec.lossless(
          (timer, out) -> out.int64(timer.atMicros).int64(timer.serial).bytes(timer.command),
          in -> new Timer(in.int64(), in.int64(), in.bytes()));
}
