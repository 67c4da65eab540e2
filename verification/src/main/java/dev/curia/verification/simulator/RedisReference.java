package dev.curia.verification.simulator;

import dev.curia.redis.command.Block;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.CommandTable;
import dev.curia.redis.command.Execution;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.Reply;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.store.Store;
import dev.curia.verification.redis.RespValue;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One Redis database that runs one request at a time, with every key allowed. It shares the
 * commands with the server, but not its units, footprints, transactions or waiting.
 */
final class RedisReference {
  /** Stands in replies for the limit on memory, which is each replica's own. */
  static final long OWN_LIMIT = 987_654_321_987L;

  final Store<Value> values = new Store<>();
  private final RedisWrites writes = new RedisWrites(values);
  private final Keyspace keyspace = new Keyspace();
  private final Execution execution = new Execution(keyspace, OWN_LIMIT);
  private final Map<String, Machine> lastPushers = new HashMap<>();
  private boolean memoryFull;

  /**
   * Starts the requests that share a time and a sequence of random numbers.
   *
   * @param declared decides only whether EVAL caches its script
   */
  void begin(Circumstances moment, Keys declared, boolean full) {
    keyspace.open(moment.over(values));
    execution.start(declared, full, moment.nonce());
    memoryFull = full;
  }

  boolean isMemoryFull() {
    return memoryFull;
  }

  /** The reply, or null if the request has to wait. */
  @Nullable RespValue run(RedisRequest request, Call.Origin origin) {
    Command command = CommandTable.DATA.resolve(request.parsed);
    Reply reply = new Reply();
    Block block = new Call(execution, request.parsed, reply).run(command, origin);
    if (!command.has(Command.Flag.READS)) {
      writes.attempted(request);
    }
    if (command.has(Command.Flag.GROWS)) {
      lastPushers.put(request.words.get(1), request.server);
    }
    writes.look();
    if (block != null) {
      request.block = block;
      return null;
    }
    return only(reply);
  }

  /** The reply of a read of other values, or null if it meets an expired key. */
  @Nullable RespValue read(RedisRequest request, Circumstances moment, Store<Value> other) {
    keyspace.openForReading(moment.over(other));
    execution.start(Keys.none(), false, moment.nonce());
    Reply reply = new Reply();
    try {
      new Call(execution, request.parsed, reply)
          .run(CommandTable.DATA.resolve(request.parsed), Call.Origin.CLIENT);
    } catch (Keyspace.NeedsOrdering expired) {
      return null;
    }
    return only(reply);
  }

  RedisWrites.Watch watch(Key key) {
    expire(List.of(key));
    // Nothing here reads the mark, but it is part of the state, and takes a place in scans.
    keyspace.watch(key, execution.nonce() | 1);
    return writes.watch(key);
  }

  /** Deletes those of the keys that are past their deadlines. */
  void expire(Collection<Key> keys) {
    keys.forEach(keyspace::find);
    writes.look();
  }

  /** Whether a request that waits would now find an element. */
  boolean canServe(RedisRequest request) {
    Block block = Objects.requireNonNull(request.block);
    return request.sources().stream().anyMatch(key -> block.type().isInstance(values.get(key)));
  }

  /** Whether the last addition to a key of this request came through another replica. */
  boolean wasFedElsewhere(RedisRequest request) {
    return request.words.stream()
        .anyMatch(word -> !request.server.equals(lastPushers.getOrDefault(word, request.server)));
  }

  static RespValue error(String text) {
    Reply reply = new Reply();
    reply.error(text);
    return only(reply);
  }

  private static RespValue only(Reply reply) {
    List<RespValue> replies = RedisSocket.parse(reply.out().toBytes());
    if (replies.size() != 1) {
      throw new Violation("SerialReplies", "one command replies " + replies);
    }
    return replies.get(0);
  }
}
