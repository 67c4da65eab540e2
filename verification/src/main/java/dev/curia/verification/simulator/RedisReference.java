package dev.curia.verification.simulator;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.command.BlockingWait;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Caller;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.UnitContext;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.RedisMachine;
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
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One Redis database that runs one request at a time, with every key allowed. It shares the
 * commands with the server, but not its units, footprints, transactions or waiting.
 */
final class RedisReference {

  /** These go by the keyspace's counts, and not by its values alone. */
  private static final Set<String> COUNTING = Set.of("dbsize", "randomkey");

  final Store<Value> values = new Store<>();
  private final RedisWrites writes = new RedisWrites(values);
  private final Keyspace keyspace = new Keyspace(Budget.NONE);
  private final UnitContext execution = new UnitContext(keyspace);
  private final Map<String, Machine> lastPushers = new HashMap<>();
  private @Nullable Circumstances present;

  /**
   * Starts the requests that share a time and a sequence of random numbers.
   *
   * @param declared decides only whether EVAL caches its script
   */
  void begin(Circumstances moment, Keys declared) {
    present = moment;
    keyspace.open(moment.over(values));
    execution.start(declared, moment.nonce(), moment.room(), Caller.UNKNOWN);
  }

  /** Runs one request of a client, and requires that it fits if it adds anything. */
  @Nullable RespValue fitting(Supplier<@Nullable RespValue> request) {
    long before = keyspace.census().usedBytes();
    execution.beginRequest();
    RespValue reply = request.get();
    if (keyspace.census().usedBytes() > before && !execution.fits(0)) {
      throw new Violation("SerialReplies", "a request that gets " + reply + " does not fit");
    }
    return reply;
  }

  /**
   * Requires that a request which the server refused does not fit. It runs on a copy, and so needs
   * no undoing.
   */
  void requireTooLarge(Collection<Key> watched, List<RedisRequest> requests) {
    Circumstances moment = Objects.requireNonNull(present);
    Store<Value> copy = States.copy(values, key -> true, RedisMachine.VALUE_CODEC);
    keyspace.restored(moment.over(copy));
    keyspace.open(moment.over(copy));
    execution.beginRequest();
    watched.forEach(keyspace::find);
    execution.database = requests.isEmpty() ? 0 : requests.getFirst().selection.database;
    for (RedisRequest request : requests) {
      if (request.name().equals("watch")) {
        request.arguments().forEach(key -> keyspace.watch(key, 1));
      } else if (!request.name().equals("unwatch")) {
        new Call(execution, request.parsed(), new Reply())
            .run(CommandTable.DATA.resolve(request.parsed()), Call.Origin.TRANSACTION);
      }
    }
    if (execution.fits(0) || !moment.room().isExact()) {
      throw new Violation("SerialReplies", requests + " is refused, with " + moment.room());
    }
    keyspace.restored(moment.over(values));
    keyspace.open(moment.over(values));
  }

  /** The reply, or null if the request has to wait. */
  @Nullable RespValue run(RedisRequest request, Call.Origin origin) {
    Command command = CommandTable.DATA.resolve(request.parsed());
    Reply reply = new Reply();
    execution.database = request.selection.database;
    BlockingWait block = new Call(execution, request.parsed(), reply).run(command, origin);
    request.selection.database = execution.database;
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

  /** The reply of a read of other values, or null if it meets an expired key or has to wait. */
  @Nullable RespValue read(RedisRequest request, Circumstances moment, Store<Value> other) {
    if (!COUNTING.contains(request.name())) {
      return readValues(request, moment, other);
    }
    keyspace.restored(moment.over(other));
    RespValue reply = readValues(request, moment, other);
    keyspace.restored(moment.over(values));
    return reply;
  }

  private @Nullable RespValue readValues(
      RedisRequest request, Circumstances moment, Store<Value> other) {
    keyspace.openForReading(moment.over(other));
    execution.start(Keys.none(), moment.nonce(), moment.room(), Caller.UNKNOWN);
    Reply reply = new Reply();
    execution.database = request.selection.database;
    try {
      new Call(execution, request.parsed(), reply)
          .run(CommandTable.DATA.resolve(request.parsed()), Call.Origin.CLIENT);
    } catch (Keyspace.NeedsOrdering expired) {
      return null;
    }
    request.selection.database = execution.database;
    return reply.size() == 0 ? null : only(reply);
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
    BlockingWait block = Objects.requireNonNull(request.block);
    return request.sources().stream()
        .anyMatch(key -> block.need().supply(key, values.get(key)) > 0);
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
    List<RespValue> replies = RedisSocket.parse(reply.toBytes());
    if (replies.size() != 1) {
      throw new Violation("SerialReplies", "one command replies " + replies);
    }
    return replies.get(0);
  }
}
