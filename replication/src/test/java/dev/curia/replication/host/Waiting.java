package dev.curia.replication.host;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Waits for conditions, more eagerly than Awaitility does by itself. */
public final class Waiting {
  public static final int SECONDS = 5;

  private Waiting() {}

  public static void until(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(SECONDS))
        .until(condition);
  }
}
