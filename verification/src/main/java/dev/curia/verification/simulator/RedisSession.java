package dev.curia.verification.simulator;

import static dev.curia.redis.command.Command.Flag.GROWS;
import static dev.curia.redis.command.Command.Flag.STATELESS;

import dev.curia.redis.client.Clients;
import dev.curia.redis.command.BlockingWait;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.store.Store;
import dev.curia.verification.redis.RespValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One connection in the serial run. Its requests take effect in the order sent, once each, and each
 * reply must be that of the oldest request that has none.
 */
final class RedisSession {
  /** Just under the cluster's patience, whose complaint would not name the request. */
  private static final long PATIENCE_MICROS = 24_900_000;

  private static final RespValue OUT_OF_MEMORY =
      RedisReference.error(ErrorReply.outOfMemory().text());

  /** Outside a unit these use the replica's own chance or clock, so only the shape is known. */
  private static final Set<String> UNREPEATABLE =
      Set.of("srandmember", "hrandfield", "zrandmember", "randomkey", "time");

  private final RedisReplica replica;
  private final RedisReference reference;
  private final RedisTransaction transaction;
  private final Queue<RedisRequest> unanswered = new ArrayDeque<>();
  private final RedisRequest.Selection selection = new RedisRequest.Selection();
  private boolean outcomeLost;

  RedisSession(RedisReplica replica, RedisReference reference) {
    this.replica = replica;
    this.reference = reference;
    this.transaction = new RedisTransaction(reference, replica::note);
  }

  void sent(List<String> words) {
    unanswered.add(
        new RedisRequest(words, selection, replica.incarnation.machine, replica.nowMicros()));
  }

  /** Whether no reply is owed. None is to a pop with no timeout, while there is nothing to pop. */
  boolean isIdle() {
    RedisRequest oldest = unanswered.peek();
    if (oldest == null || (oldest.waitsForEver() && !reference.canServe(oldest))) {
      return true;
    }
    oldest.missedSinceMicros = Math.min(oldest.missedSinceMicros, replica.nowMicros());
    if (replica.nowMicros() - oldest.missedSinceMicros > PATIENCE_MICROS) {
      String fault = oldest.waitsForEver() ? " is never woken" : " gets no reply";
      throw new Violation("Liveness", "at " + replica + ", " + oldest + fault);
    }
    return false;
  }

  /** Runs as many requests as a unit of this connection got through, and tries one that blocked. */
  void run(List<RespValue> claimed, boolean blocked) {
    Iterator<RedisRequest> requests = unanswered.iterator();
    for (RespValue claim : claimed) {
      RedisRequest request = next(requests);
      request.due = runInUnit(request, claim);
      require(request, claim, request.due);
      if (request.block != null && reference.wasFedElsewhere(request)) {
        replica.note("redis pop woken from another replica");
      }
    }
    if (blocked) {
      RedisRequest request = next(requests);
      require(request, null, runInUnit(request, null));
    }
  }

  private RedisRequest next(Iterator<RedisRequest> requests) {
    RedisRequest request = requests.hasNext() ? requests.next() : null;
    if (request == null || request.due != null) {
      throw violation("a unit runs a request twice, or one that has had its reply");
    }
    return request;
  }

  private @Nullable RespValue runInUnit(RedisRequest request, @Nullable RespValue claim) {
    RespValue known = answerWithoutData(request, claim);
    if (known != null) {
      return known;
    } else if (claim != null
        && claim.type() == '-'
        && claim.text().endsWith(OUT_OF_MEMORY.text())) {
      replica.note("redis out of memory");
      transaction.requireTooLarge(request);
      return claim;
    }
    return reference.fitting(() ->
        switch (request.name()) {
          case "watch" -> transaction.watch(request);
          case "exec" -> transaction.exec(RedisTransaction.NIL.equals(claim));
          default -> reference.run(request, Call.Origin.CLIENT);
        });
  }

  private @Nullable RespValue answerWithoutData(RedisRequest request, @Nullable RespValue claim) {
    try {
      if (command(request).has(GROWS)
          && OUT_OF_MEMORY.equals(claim)
          && replica.wasFullSince(request.sentMicros)) {
        throw ErrorReply.outOfMemory();
      }
    } catch (ErrorReply refused) {
      transaction.spoil();
      return RedisReference.error(refused.text());
    }
    return transaction.answer(request);
  }

  /**
   * The oldest requests were read outside the order, and must all have seen one of these states.
   *
   * @param block what the request after those that have a reply waits for, if anything
   */
  void read(
      Circumstances moment,
      List<Store<Value>> states,
      List<RespValue> claimed,
      @Nullable BlockingWait block) {
    Iterator<RedisRequest> oldest = unanswered.iterator();
    List<RedisRequest> requests = claimed.stream().map(_ -> next(oldest)).toList();
    RedisRequest waiting = block == null ? null : next(oldest);
    int database = selection.database;
    for (Store<Value> state : states) {
      selection.database = database;
      if (IntStream.range(0, claimed.size())
              .allMatch(i ->
                  mayRead(
                      requests.get(i),
                      claimed.get(i),
                      reference.read(requests.get(i), moment, state)))
          && (waiting == null || reference.read(waiting, moment, state) == null)) {
        IntStream.range(0, claimed.size()).forEach(i -> requests.get(i).due = claimed.get(i));
        if (waiting != null) {
          waiting.block = block;
        }
        replica.note(states.size() > 1 ? "redis read during a write" : "redis read");
        if (claimed.size() > 1) {
          replica.note("redis reads in a pipeline");
        }
        return;
      }
    }
    throw violation(
        "%s get %s and %s waits, which fits none of %d states"
            .formatted(requests, claimed, waiting, states.size()));
  }

  /** The client got a reply. */
  void replied(RespValue reply) {
    RedisRequest request = unanswered.poll();
    if (request == null) {
      throw violation(reply + " answers no request");
    } else if (reply.toString().contains("internal error")) {
      throw violation(request + " gets " + reply);
    }
    RespValue due = request.due != null ? request.due : answerWithoutData(request, reply);
    if (due != null) {
      require(request, reply, due);
    } else if (reply.type() == '-' && reply.text().startsWith("CLUSTERDOWN")) {
      transaction.refused(request);
      replica.note("redis refusal");
    } else if (request.block != null && (reply.type() == '_' || !request.name().equals("xread"))) {
      requireTimeout(request, request.block, reply);
    } else {
      requireRead(request, reply);
    }
  }

  /** The library cannot tell whether this connection's unit runs. */
  void lostOutcome() {
    outcomeLost = true;
    replica.note("redis unknown outcome");
  }

  /** The server has closed the connection, which is how it tells of an unknown outcome. */
  void dropped() {
    if (!outcomeLost) {
      throw violation("a connection is closed for no reason, before " + unanswered.peek());
    }
  }

  private void requireTimeout(RedisRequest request, BlockingWait block, RespValue reply) {
    long waitedMillis = (replica.nowMicros() - request.sentMicros) / 1_000;
    boolean isOver = block.timeoutMillis() > 0 && waitedMillis >= block.timeoutMillis();
    require(request, reply, isOver ? RedisTransaction.NIL : null);
    replica.note("redis pop timed out");
  }

  /** A request that ran in no unit must be one that needs no data. */
  private void requireRead(RedisRequest request, RespValue reply) {
    if (!command(request).has(STATELESS)
        || !mayRead(request, reply, reference.read(request, replica.moment(), reference.values))) {
      throw violation(request + " ran in no unit and gets " + reply);
    }
  }

  private static boolean mayRead(RedisRequest request, RespValue reply, @Nullable RespValue due) {
    return due != null
        && (withoutLimit(reply).equals(withoutLimit(due))
            || (UNREPEATABLE.contains(request.name())
                && reply.type() == due.type()
                && reply.elements().size() == due.elements().size()));
  }

  /** A read shows the limit on memory as its replica last heard of it. */
  private static RespValue withoutLimit(RespValue reply) {
    List<RespValue> elements = new ArrayList<>();
    for (RespValue element : reply.elements()) {
      boolean isLimit =
          !elements.isEmpty() && elements.get(elements.size() - 1).text().equals("maxmemory");
      elements.add(isLimit ? OUT_OF_MEMORY : withoutLimit(element));
    }
    return new RespValue(reply.type(), reply.text(), elements);
  }

  private void require(RedisRequest request, @Nullable RespValue got, @Nullable RespValue due) {
    boolean isAlike =
        (got == null || due == null)
            ? Objects.equals(got, due)
            : withoutLimit(got).equals(withoutLimit(due));
    if (!isAlike) {
      throw violation(
          "%s gets %s, but in the serial run %s"
              .formatted(
                  request, Objects.toString(got, "blocked"), Objects.toString(due, "it waits")));
    }
  }

  private static Command command(RedisRequest request) {
    return Clients.COMMANDS.resolve(request.parsed());
  }

  private Violation violation(String evidence) {
    return new Violation("SerialReplies", "at " + replica + ", " + evidence);
  }
}
