package dev.curia.diskpaxos.io;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Where one call waits for the answers of disks. */
public final class Inbox<T> {
  private static final long FIRST_REMINDER_NANOS = 500_000_000;
  private static final long CLOSE_CHECK_NANOS = 100_000_000;

  private final BlockingQueue<T> answers = new LinkedBlockingQueue<>();
  private final Lanes lanes;
  private Runnable reminder = () -> {};
  private long reminderGapNanos;
  private long reminderNanos;

  public Inbox(Lanes lanes) {
    this.lanes = lanes;
    remindWith(() -> {}, 0);
  }

  public void add(T answer) {
    answers.add(answer);
  }

  /**
   * Has this run whenever the wait that starts after the delay has grown long. One request to S3
   * can stall for seconds while the next is quick.
   */
  public void remindWith(Runnable askAgain, long delayNanos) {
    reminder = askAgain;
    reminderGapNanos = FIRST_REMINDER_NANOS;
    reminderNanos = System.nanoTime() + Math.max(0, delayNanos) + reminderGapNanos;
  }

  /** Gives null at the deadline, and throws once the store is closed. */
  public @Nullable T next(long deadlineNanos) throws InterruptedException {
    for (long now; (now = System.nanoTime()) - deadlineNanos < 0; ) {
      long wait = Math.min(CLOSE_CHECK_NANOS, Math.min(deadlineNanos - now, reminderNanos - now));
      T answer = answers.poll(wait, NANOSECONDS);
      if (answer != null) {
        return answer;
      }
      lanes.all().forEach(Lane::requireOpen);
      if (now - reminderNanos >= 0) {
        reminder.run();
        reminderNanos = now + reminderGapNanos;
        reminderGapNanos *= 2;
      }
    }
    return null;
  }
}
