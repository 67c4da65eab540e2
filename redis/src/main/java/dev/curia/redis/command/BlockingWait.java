package dev.curia.redis.command;

import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a blocking command waits for at one of these keys.
 *
 * @param timeoutMillis how long to wait, or 0 for no limit
 * @param target where the element then goes, if it is moved
 * @param retry the request to send from now on, if the first meant something only at its own time
 */
public record BlockingWait(
    List<Key> keys, Need need, long timeoutMillis, @Nullable Key target, @Nullable Request retry) {
  /** What would end a wait. Equal needs compete for the same elements. */
  public interface Need {
    /** For how many clients with this need the key's value has something. */
    long supply(Key key, @Nullable Value value);

    /** Whether the wait ends, with an error, once its key is gone. */
    default boolean needsKey() {
      return false;
    }

    /** Whether one element serves every client that waits for it. */
    default boolean isShared() {
      return false;
    }
  }

  /** An element of a collection of this type. */
  public record Element(Class<? extends CollectionValue> type) implements Need {
    @Override
    public long supply(Key key, @Nullable Value value) {
      return type.isInstance(value) ? type.cast(value).size() : 0;
    }
  }

  /** About what a waiter holds for one key of this length. */
  public static long bytes(int keyLength) {
    return 384 + 2L * keyLength;
  }

  /** About what a waiter holds. */
  public long bytes() {
    return keys.stream().mapToLong(key -> bytes(key.length())).sum()
        + (retry == null ? 0 : retry.encodedLength());
  }
}
