package dev.curia.diskpaxos;

import dev.curia.diskpaxos.io.LocalHost;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.table.Grant;
import java.time.Duration;
import java.time.Instant;

/**
 * Who has a lock. It may have died since: an entry stays until somebody outwaits it.
 *
 * @param process the holder's own description of itself, as {@code host:pid}
 * @param value what it has published through {@link Lock#withValue}, or else empty
 * @param renewed by the holder's clock
 */
public record Holder(
    String lock, String process, String value, long token, Duration ttl, Instant renewed) {
  /** How this process describes itself in a grant. */
  static Bytes encode(String value) {
    return Bytes.utf8(LocalHost.describeProcess() + (value.isEmpty() ? "" : " " + value));
  }

  static Holder of(Grant grant) {
    String[] words = grant.holder().text().split(" ", 2);
    return new Holder(
        grant.name().text(),
        words[0],
        words.length > 1 ? words[1] : "",
        grant.token(),
        Duration.ofMillis(grant.ttlMillis()),
        Instant.ofEpochMilli(grant.renewed().wallMillis()));
  }
}
