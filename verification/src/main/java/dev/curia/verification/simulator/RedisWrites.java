package dev.curia.verification.simulator;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.stream.StreamState;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.store.Store;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Records what the serial run does to watched keys, without the server's marks. */
final class RedisWrites {
  private static final byte[] ABSENT = {};

  private final Store<Value> values;
  private final Map<Key, Tally> tallies = new HashMap<>();

  private static final class Tally {
    byte[] content = ABSENT;
    int changes;
    int attempts;
  }

  /** One connection's watch on one key. */
  static final class Watch {
    private final Tally tally;
    private final int changes;
    private final int attempts;

    private Watch(Tally tally) {
      this.tally = tally;
      this.changes = tally.changes;
      this.attempts = tally.attempts;
    }

    /** The value or its deadline has been different since, if only for one command. */
    boolean mustAbort() {
      return tally.changes != changes;
    }

    /** A write that leaves the key as it was may count or not, and a watch on no value lapses. */
    boolean mayAbort() {
      return mustAbort() || tally.attempts != attempts;
    }
  }

  RedisWrites(Store<Value> values) {
    this.values = values;
  }

  Watch watch(Key key) {
    Tally tally = tallies.computeIfAbsent(key, first -> new Tally());
    look(key, tally);
    return new Watch(tally);
  }

  /** A command has run that may write. Scripts and flushes need not name what they write. */
  void attempted(RedisRequest request) {
    if (!tallies.isEmpty()) {
      boolean any = request.name().matches("eval.*|flush.*|swapdb|move|copy");
      List<Key> named = request.arguments();
      tallies.forEach((key, tally) -> tally.attempts += any || named.contains(key) ? 1 : 0);
    }
  }

  /** Call it after anything that could change a key, which any access can by expiring it. */
  void look() {
    tallies.forEach(this::look);
  }

  private void look(Key key, Tally tally) {
    Value value = values.get(key);
    byte[] content = ABSENT;
    if (value == null) {
      tally.attempts++;
    } else if (!value.type().equals("none")) {
      Encoder out = new Encoder().int64(value.deadlineMillis());
      // A copy has no mark.
      Value copy = new Keyspace(Budget.NONE).copyOf(value);
      if (copy instanceof StreamValue stream) {
        // As in Redis, a watch sees only a stream's entries.
        stream.update(StreamState.EMPTY.withEntries(stream.state().entries()));
      }
      RedisMachine.VALUE_CODEC.encode(copy, out);
      content = out.toBytes();
    }
    tally.changes += Arrays.equals(content, tally.content) ? 0 : 1;
    tally.content = content;
  }
}
