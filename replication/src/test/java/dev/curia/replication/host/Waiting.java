package dev.curia.replication.host;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Waits for conditions, more eagerly than Awaitility does by itself. */
final class Waiting {
  static final int SECONDS = 5;

  private Waiting() {}

  static void until(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(SECONDS))
        .until(condition);
  }
}
