package dev.curia.redis.client.report;

import dev.curia.redis.resp.Reply;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/** The latest requests that one replica has refused for want of a right. Repeats share an entry. */
public final class AclLog {
  private static final long REPEAT_MILLIS = 60_000;

  private final SequencedMap<Refusal, Entry> oldestFirst = new LinkedHashMap<>();
  private final Map<String, Long> countsByReason = new HashMap<>();
  private long nextId;

  /**
   * What was refused.
   *
   * @param reason "auth", "command", "key" or "channel"
   * @param context "toplevel", "multi" or "lua"
   */
  public record Refusal(String reason, String context, String object, String user) {}

  private record Entry(long id, long count, long firstMillis, long lastMillis, String client) {}

  public void add(Refusal refusal, String client, long nowMillis) {
    countsByReason.merge(refusal.reason, 1L, Long::sum);
    Entry old = oldestFirst.remove(refusal);
    oldestFirst.put(
        refusal,
        old != null && nowMillis - old.lastMillis < REPEAT_MILLIS
            ? new Entry(old.id, old.count + 1, old.firstMillis, nowMillis, client)
            : new Entry(nextId++, 1, nowMillis, nowMillis, client));
  }

  public void trimTo(long length) {
    while (oldestFirst.size() > length) {
      oldestFirst.pollFirstEntry();
    }
  }

  /** All that there have been for this reason. */
  public long count(String reason) {
    return countsByReason.getOrDefault(reason, 0L);
  }

  public void reply(Reply reply, long count, long nowMillis) {
    reply.array(Math.min(count, oldestFirst.size()));
    oldestFirst.reversed().entrySet().stream()
        .limit(count)
        .forEach(one -> {
          Refusal refusal = one.getKey();
          Entry entry = one.getValue();
          reply.map(10);
          reply.bulk("count");
          reply.integer(entry.count);
          List.of(
                  "reason",
                  refusal.reason,
                  "context",
                  refusal.context,
                  "object",
                  refusal.object,
                  "username",
                  refusal.user,
                  "age-seconds")
              .forEach(reply::bulk);
          reply.real((nowMillis - entry.lastMillis) / 1000.0);
          List.of("client-info", entry.client, "entry-id").forEach(reply::bulk);
          reply.integer(entry.id);
          reply.bulk("timestamp-created");
          reply.integer(entry.firstMillis);
          reply.bulk("timestamp-last-updated");
          reply.integer(entry.lastMillis);
        });
  }
}
