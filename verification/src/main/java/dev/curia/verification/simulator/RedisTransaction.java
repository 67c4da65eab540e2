package dev.curia.verification.simulator;

import dev.curia.redis.command.Call;
import dev.curia.replication.machine.Key;
import dev.curia.verification.redis.RespValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One connection's MULTI and WATCH in the serial run. */
final class RedisTransaction {
  static final RespValue NIL = new RespValue('_', "*", List.of());
  private static final RespValue OK = new RespValue('+', "OK", List.of());
  private static final RespValue QUEUED = new RespValue('+', "QUEUED", List.of());

  private final RedisReference reference;
  private final Consumer<String> notes;
  private final List<RedisRequest> queued = new ArrayList<>();
  private final Map<Key, RedisWrites.Watch> watches = new LinkedHashMap<>();
  private boolean open;
  private boolean spoiled;
  private boolean watchFailed;

  RedisTransaction(RedisReference reference, Consumer<String> notes) {
    this.reference = reference;
    this.notes = notes;
  }

  /** A request was not admitted, so an open transaction must not run without it. */
  void spoil() {
    spoiled = open;
  }

  /** The reply, if it depends on the connection alone. */
  @Nullable RespValue answer(RedisRequest request) {
    return switch (request.name()) {
      case "multi" -> multi();
      case "discard" -> open ? end(OK) : RedisReference.error("ERR DISCARD without MULTI");
      case "unwatch" -> open ? queue(request) : end(OK);
      case "watch" -> open ? RedisReference.error("ERR WATCH inside MULTI is not allowed") : null;
      case "exec" -> open ? abort() : RedisReference.error("ERR EXEC without MULTI");
      default -> open ? queue(request) : null;
    };
  }

  private RespValue multi() {
    RespValue reply = open ? RedisReference.error("ERR MULTI calls can not be nested") : OK;
    open = true;
    return reply;
  }

  private RespValue queue(RedisRequest request) {
    queued.add(request);
    return QUEUED;
  }

  private @Nullable RespValue abort() {
    if (spoiled) {
      return end(
          RedisReference.error("EXECABORT Transaction discarded because of previous errors."));
    }
    return watchFailed ? end(NIL) : null;
  }

  /** A request that needed the data found no quorum. */
  void refused(RedisRequest request) {
    if (request.name().equals("exec")) {
      end(NIL);
    } else if (request.name().equals("watch")) {
      watchFailed |= !watches.keySet().containsAll(request.arguments());
    }
  }

  RespValue watch(RedisRequest request) {
    request.arguments().forEach(key -> watches.computeIfAbsent(key, reference::watch));
    return OK;
  }

  /** Runs EXEC. Where it may either abort or not, it follows the server. */
  RespValue exec(boolean serverAborted) {
    reference.expire(watches.keySet());
    if (watches.values().stream().anyMatch(RedisWrites.Watch::mustAbort)) {
      notes.accept("redis watched key changed");
      return end(NIL);
    } else if (serverAborted && watches.values().stream().anyMatch(RedisWrites.Watch::mayAbort)) {
      return end(NIL);
    }
    if (!watches.isEmpty()) {
      notes.accept("redis watched key unchanged");
    }
    List<RespValue> replies = new ArrayList<>();
    for (RedisRequest request : queued) {
      replies.add(
          request.name().equals("unwatch")
              ? OK
              : Objects.requireNonNull(reference.run(request, Call.Origin.TRANSACTION)));
    }
    return end(new RespValue('*', String.valueOf(replies.size()), replies));
  }

  /** The server has refused the request, or the transaction that it ends, for lack of room. */
  void requireTooLarge(RedisRequest request) {
    boolean isExec = request.name().equals("exec");
    reference.requireTooLarge(
        isExec ? watches.keySet() : Set.of(), isExec ? queued : List.of(request));
    refused(request);
  }

  private RespValue end(RespValue reply) {
    queued.clear();
    watches.clear();
    open = false;
    spoiled = false;
    watchFailed = false;
    return reply;
  }
}
