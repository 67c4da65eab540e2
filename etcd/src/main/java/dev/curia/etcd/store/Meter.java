package dev.curia.etcd.store;

import dev.curia.etcd.api.Code;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.server.Controls;

/**
 * Counts the work and the reply of one request. A charge may depend only on the request and the
 * replicated state, so that every replica refuses the same requests.
 */
public final class Meter {
  public static final long MAX_VISITS = 5_000_000;
  private static final long MAX_REPLY_BYTES = 256 << 20;
  private static final int VISITS_PER_PULSE = 4096;
  private static final int BYTES_PER_VISIT = 512;

  /** The objects of one key in a reply. */
  private static final int MESSAGE_BYTES = 128;

  private final Controls<?> controls;
  private final boolean limits;
  private long visits;
  private long replyBytes;
  private long sincePulse;

  private Meter(Controls<?> controls, boolean limits) {
    this.controls = controls;
    this.limits = limits;
  }

  public static Meter limited(StateView<?> state) {
    return new Meter(Controls.of(state), true);
  }

  /** For work that was measured before, or that is done only once for each change. */
  public static Meter unlimited(StateView<?> state) {
    return new Meter(Controls.of(state), false);
  }

  public static long maxReplyBytes(long heapBytes) {
    return Math.min(MAX_REPLY_BYTES, heapBytes / 16);
  }

  public void visit(long count) {
    visits += count;
    if (limits && visits > MAX_VISITS) {
      throw Code.RESOURCE_EXHAUSTED.because(
          "curia: the request would look at over %d keys; ask for smaller ranges"
              .formatted(MAX_VISITS));
    }
    pulse(count);
  }

  public void compare(int bytes) {
    visit(bytes / BYTES_PER_VISIT);
  }

  /** Notes work that is not charged, such as because it differs from one JDK to the next. */
  public void pulse(long count) {
    sincePulse += count;
    if (sincePulse >= VISITS_PER_PULSE) {
      sincePulse = 0;
      controls.pulse();
    }
  }

  /** Charges for one key in the reply. */
  public void reply(long bytes) {
    replyBytes += MESSAGE_BYTES + bytes;
    long most =
        limits && replyBytes > 1 << 16
            ? maxReplyBytes(controls.room().heapBytes())
            : Long.MAX_VALUE;
    if (replyBytes > most) {
      throw Code.RESOURCE_EXHAUSTED.because(
          "curia: the reply would be over the limit of %d bytes; ask for it in pages"
              .formatted(most));
    }
    pulse(1);
  }
}
