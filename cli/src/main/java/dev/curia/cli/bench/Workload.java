package dev.curia.cli.bench;

import dev.curia.cli.client.Session;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The kinds of operation. Each is one or more steps, and a step waits for the one before. */
enum Workload {
  SET,
  GET,
  INCR,
  TRANSACTION,
  LOCK;

  private static final String LOCK_SCRIPT =
      "return redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', 30000)";
  private static final String UNLOCK_SCRIPT =
      "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end"
          + " return 0";

  /** Loads the scripts that the steps call, if any. */
  List<Step> steps(RunKeys keys, String value, Session session) throws IOException {
    String key = keys.pattern(Step.KEY);
    String other = keys.pattern(Step.OTHER_KEY);
    return switch (this) {
      case SET -> List.of(Step.of("SET", key, value));
      case GET -> List.of(Step.of("GET", key));
      case INCR -> List.of(Step.of("INCR", key));
      case TRANSACTION ->
          List.of(
              new Step(
                  Session.encode("MULTI"),
                  Session.encode("SET", key, value),
                  Session.encode("SET", other, value),
                  Session.encode("EXEC")));
      case LOCK ->
          List.of(
              Step.of("EVALSHA", session.text("SCRIPT", "LOAD", LOCK_SCRIPT), "1", key, other),
              Step.of("EVALSHA", session.text("SCRIPT", "LOAD", UNLOCK_SCRIPT), "1", key, other));
    };
  }

  /** Whether it finds a string at each key, as it would in a cluster that has been in use. */
  boolean needsValues() {
    return this == GET;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
