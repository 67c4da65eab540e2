package dev.curia.redis.client;

import dev.curia.redis.command.Block;
import dev.curia.redis.command.Command;
import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.machine.Footprint;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.Steps;
import dev.curia.redis.machine.Unit;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.UnavailableException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one unfinished unit of a connection. Units in flight together may run in any order, so having
 * only one is what keeps a connection's requests in order.
 *
 * <p>A unit is filled, and then proposed again and again from where it stopped until all its steps
 * have replied.
 */
final class Pipeline implements Completion<Outcome> {
  private static final int FULL_BYTES = 1 << 20;

  private final Connection connection;
  private final Clients clients;
  final Steps steps = new Steps();
  final Footprint footprint;

  private boolean sealed;
  private boolean inFlight;
  private boolean startsWithRead;

  /** Where the steps that have not replied start. */
  private int position;

  /** What the step at that position waits for. */
  private @Nullable Block block;

  private Scheduler.@Nullable Timer timeout;

  /** The reply that ends the wait, held back while a pop in flight may still take an element. */
  private @Nullable Consumer<Reply> endOfWait;

  Pipeline(Connection connection, Clients clients) {
    this.connection = connection;
    this.clients = clients;
    this.footprint = clients.footprint();
  }

  boolean isEmpty() {
    return steps.count() == 0;
  }

  boolean takesMore() {
    return !sealed && steps.size() < FULL_BYTES;
  }

  void seal() {
    sealed = true;
  }

  boolean isInFlight() {
    return inFlight;
  }

  boolean isBlocked() {
    return block != null;
  }

  /** Whether there are steps to run, and nothing to wait for. */
  boolean isReady() {
    return !isEmpty() && !inFlight && block == null;
  }

  void add(Command command, Request request) {
    startsWithRead = isEmpty() && command.has(Command.Flag.READS);
    steps.request(request);
    if (!footprint.isAll()) {
      command.keys().declare(request, footprint);
    }
  }

  /** Runs a command that depends on no stored data, while the pipeline is empty. */
  void answerAtOnce(Request request) {
    steps.request(request);
    Unit unit = unit();
    byte[] replies = clients.loop.peek(state -> clients.machine.read(unit, state)).replies();
    connection.reply.encoded(replies, 0, replies.length);
    steps.clear();
  }

  void propose() {
    sealed = true;
    inFlight = true;
    Unit unit = unit();
    Key key = startsWithRead && steps.count() == 1 ? footprint.onlyKey() : null;
    // A read that finds its key expired runs no step, and so comes here again, to be ordered.
    startsWithRead = false;
    if (key == null) {
      clients.loop.submit(unit, this);
    } else {
      clients.loop.read(key, state -> clients.machine.read(unit, state), this);
    }
  }

  private Unit unit() {
    return Unit.of(footprint, steps, position, connection.reply.resp3(), clients.memoryFull());
  }

  @Override
  public void succeeded(Outcome outcome) {
    inFlight = false;
    if (connection.isClosed()) {
      return;
    }
    connection.send(outcome.replies());
    connection.subscriber.deliver();
    connection.transaction.marked(outcome.watchMarks());
    if (outcome.consumedBytes() > 0) {
      advanceTo(position + outcome.consumedBytes());
    }
    if (outcome.block() != null) {
      await(outcome.block());
    }
    connection.proceed();
  }

  @Override
  public void failed(RuntimeException failure) {
    inFlight = false;
    if (failure instanceof UnavailableException) {
      connection.refuseRequests("CLUSTERDOWN " + failure.getMessage());
    } else {
      // No reply can say "perhaps". A closed connection is how Redis clients learn that.
      connection.closeAfterReplies();
    }
  }

  /** Answers every step that has not run with this error. */
  void refuse(String error) {
    steps.refuse(position, error, connection.reply);
    connection.transaction.refused();
    advanceTo(steps.size());
  }

  private void advanceTo(int next) {
    stopWaiting();
    position = next;
    if (position == steps.size()) {
      steps.clear();
      footprint.clear();
      position = 0;
      sealed = false;
      startsWithRead = false;
    }
  }

  private void await(Block wanted) {
    if (block == null && wanted.timeoutMillis() > 0) {
      timeout = clients.scheduler.after(wanted.timeoutMillis(), () -> unblock(Reply::nilArray));
    }
    block = wanted;
    clients.waiters.add(this, wanted);
    if (endOfWait != null) {
      endWait(endOfWait);
    }
  }

  boolean waitsFor(CollectionValue collection) {
    return block != null && block.type().isInstance(collection);
  }

  /** Tries the blocked step again. */
  void wake() {
    if (!inFlight) {
      propose();
    }
  }

  /** Ends the wait with this reply, unless a pop that is in flight succeeds. */
  void unblock(Consumer<Reply> answer) {
    if (inFlight) {
      endOfWait = answer;
    } else {
      endWait(answer);
      connection.proceed();
    }
  }

  private void endWait(Consumer<Reply> answer) {
    answer.accept(connection.reply);
    advanceTo(steps.endOfStep(position));
  }

  void stopWaiting() {
    if (block != null) {
      clients.waiters.remove(this);
      block = null;
      endOfWait = null;
    }
    if (timeout != null) {
      timeout.cancel();
      timeout = null;
    }
  }
}
