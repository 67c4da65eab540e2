package dev.curia.redis.client;

import java.util.Map;

/** The figures of INFO that are worth watching, at one moment. */
public record Usage(
    long dataBytes,
    long maxDataBytes,
    int connections,
    int maxConnections,
    long requests,
    Map<String, Long> errorsByCode) {

  /** Reads them, on the replica's loop. */
  public static Usage of(Clients clients) {
    return new Usage(
        clients.machine.census().usedBytes(),
        clients.memory.limitBytes(),
        clients.connections.size(),
        clients.options.maxConnections(),
        clients.statistics.requests,
        Map.copyOf(clients.statistics.errorsByCode));
  }
}
