package dev.curia.redis.client.connection;

import dev.curia.redis.client.push.Sentinel;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.server.admin.Timings;
import java.util.List;

/**
 * What an operator has chosen for a replica's clients, or the process allows.
 *
 * @param maxConnections at most {@link #MAX_CONNECTIONS}
 * @param masterNames those that Sentinel's commands list
 * @param port where clients connect
 */
public record Options(
    int maxConnections, Passwords passwords, List<String> masterNames, int port, Timings timings) {
  /** The most clients of one replica. */
  public static final int MAX_CONNECTIONS = 10_000;

  /** The defaults, but for the passwords. */
  public Options(Passwords passwords) {
    this(MAX_CONNECTIONS, passwords, Sentinel.USUAL_NAMES, 0, Timings.NONE);
  }
}
