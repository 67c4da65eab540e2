package dev.curia.benchmarks;

import java.util.List;

/** Speaks one system's protocol for the {@link LoadGenerator}. */
public interface Driver {
  /** Hears of each reply, on any thread, and may send the next request from there. */
  interface Replies {
    void done(int slot, boolean succeeded);
  }

  /** Connects to these loopback ports. */
  void connect(List<Integer> ports, Replies replies) throws Exception;

  /** Queues a request. Its slot tells it from the others in flight. */
  void send(int slot, Operation operation, int key);

  /** Sends what is queued, and waits a few milliseconds at most for replies. */
  void poll() throws Exception;

  default void close() {}
}
