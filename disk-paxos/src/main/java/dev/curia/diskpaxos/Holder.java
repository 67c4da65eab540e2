package dev.curia.diskpaxos;

import dev.curia.diskpaxos.table.Grant;
import java.time.Duration;
import java.time.Instant;

/**
 * Who has a lock. It may have died since: an entry stays until somebody outwaits it.
 *
 * @param process the holder's own description of itself, as {@code host:pid}
 * @param renewed by the holder's clock
 */
public record Holder(String lock, String process, long token, Duration ttl, Instant renewed) {
  static Holder of(Grant grant) {
    return new Holder(
        grant.name().text(),
        grant.holder().text(),
        grant.token(),
        Duration.ofMillis(grant.ttlMillis()),
        Instant.ofEpochMilli(grant.renewed().wallMillis()));
  }
}
