package dev.curia.server.port;

/** Runs tasks on the replica's loop, never inside the call that they were given to. */
public interface Scheduler {
  /** A task that has yet to run. */
  interface Timer {
    void cancel();
  }

  /** Runs the task as soon as the present one is over. */
  void soon(Runnable task);

  /** A time that never goes back. */
  long nowMillis();

  /** The same, finely enough to time a command. */
  default long nowNanos() {
    return nowMillis() * 1_000_000;
  }

  Timer after(long millis, Runnable task);
}
