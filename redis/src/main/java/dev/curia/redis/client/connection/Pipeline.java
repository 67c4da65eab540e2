package dev.curia.redis.client.connection;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.client.shared.Admission;
import dev.curia.redis.client.shared.Allowance;
import dev.curia.redis.client.shared.Waiters;
import dev.curia.redis.command.BlockingWait;
import dev.curia.redis.command.Command;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.Steps;
import dev.curia.redis.machine.Terms;
import dev.curia.redis.machine.Unit;
import dev.curia.redis.machine.UnitKeys;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.server.Completion;
import dev.curia.server.port.Scheduler;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one unfinished unit of a connection. Units in flight together may run in any order, so having
 * only one is what keeps a connection's requests in order.
 *
 * <p>A unit is filled, and then proposed again and again from where it stopped until all its steps
 * have replied.
 */
public final class Pipeline implements Completion<Outcome>, Admission.Sender, Waiters.Waiter {
  private static final int FULL_BYTES = 896 << 10;

  private static final int SHARED_BYTES = 128 << 10;

  private final Connection connection;
  private final Shared shared;
  final Steps steps = new Steps();
  final UnitKeys footprint;

  private boolean sealed;
  private final Allowance allowance = new Allowance();
  private boolean hasLostTurn;

  /** The unit that waits for its place or is in flight. */
  private Admission.@Nullable Ticket ticket;

  private boolean isSent;
  private long blockBytes;
  private boolean isStarted;
  private boolean hasBlocked;
  private long startNanos;
  private long sentNanos;

  /** Where the steps that have not replied start. */
  private int position;

  /** What the step at that position waits for. */
  private @Nullable BlockingWait block;

  private Scheduler.@Nullable Timer timeout;

  /** The reply that ends the wait, held back while a pop in flight may still take an element. */
  private @Nullable Consumer<Reply> endOfWait;

  Pipeline(Connection connection, Shared shared) {
    this.connection = connection;
    this.shared = shared;
    this.footprint = shared.cluster.footprint();
  }

  boolean isEmpty() {
    return steps.count() == 0;
  }

  boolean takesMore() {
    return !sealed
        && steps.size() < (connection.all.isShortOfMemory() ? FULL_BYTES / 32 : FULL_BYTES);
  }

  /**
   * Whether a step of this size can join the unit, and leave it no larger than a command may be.
   */
  boolean hasRoomFor(long bytes) {
    return isEmpty() || bytes < SHARED_BYTES;
  }

  @Override
  public boolean isClosed() {
    return connection.isClosed();
  }

  /** About the memory that is held. */
  long size() {
    return steps.capacity() + blockBytes;
  }

  void seal() {
    sealed = true;
  }

  @Override
  public boolean isInFlight() {
    return ticket != null;
  }

  public boolean isBlocked() {
    return block != null;
  }

  /** Whether there are steps to run, and nothing to wait for. */
  boolean isReady() {
    return !isEmpty() && !isInFlight() && block == null;
  }

  void add(Command command, Request request) {
    steps.request(command, request);
    if (!footprint.isAll()) {
      footprint.database = connection.database;
      command.keys().declare(request, footprint);
    }
  }

  /** Runs a command that depends on no stored data, while the pipeline is empty. */
  void answerAtOnce(Command command, Request request) {
    steps.request(command, request);
    Unit unit =
        Unit.of(
            footprint,
            steps,
            0,
            steps.size(),
            Terms.ofLocalRead(shared.cluster.version, connection.reply.resp3()),
            connection.login.caller());
    Outcome outcome = shared.cluster.loop.peek(state -> shared.cluster.machine.read(unit, state));
    steps.clear();
    connection.database = outcome.database();
    outcome.pieces().forEach(piece -> connection.reply.encoded(piece, 0, piece.length));
  }

  void propose() {
    startNanos = isStarted ? startNanos : shared.scheduler.nowNanos();
    isStarted = true;
    sealed = true;
    ticket =
        new Admission.Ticket(
            this, allowance.plan(steps, position, footprint, shared.cluster.maxWork()));
    shared.admission.enter(ticket, hasLostTurn);
  }

  @Override
  public void send() {
    Admission.Ticket placed = requireNonNull(ticket);
    Allowance.Plan plan = placed.plan;
    isSent = true;
    sentNanos = shared.scheduler.nowNanos();
    int flags = plan.flags() | (connection.reply.resp3() ? Terms.RESP3 : 0);
    Unit unit =
        shared.cluster.unit(
            footprint,
            steps,
            new Allowance.Plan(plan.from(), plan.to(), plan.work() + placed.spareWork, flags),
            connection.login.caller());
    // Reads that follow a push in a pipeline should see the pops that it woke, as in Redis.
    boolean followsPops = steps.count() > 1 && shared.waiters.hasWoken();
    if (plan.has(Terms.READS_ONLY) && steps.hasOnlyRequests() && !followsPops) {
      shared.cluster.loop.read(
          unit.keys(), state -> shared.cluster.machine.read(unit, state), this);
    } else {
      shared.cluster.loop.submit(unit, this);
    }
  }

  private Allowance.Plan land() {
    Admission.Ticket landed = requireNonNull(ticket);
    ticket = null;
    isSent = false;
    shared.admission.leave(landed);
    return landed.plan;
  }

  @Override
  public void succeeded(Outcome outcome) {
    Allowance.Plan plan = land();
    if (!plan.has(Terms.READS_ONLY)) {
      shared.options.timings().committed(shared.scheduler.nowNanos() - sentNanos);
    }
    allowance.learn(plan, outcome);
    hasLostTurn = outcome.stop() == Outcome.Stop.TURN;
    if (!connection.isClosed()) {
      take(outcome);
    }
    shared.admission.proceed();
  }

  private void take(Outcome outcome) {
    outcome.pieces().forEach(connection::send);
    connection.database = outcome.database();

    connection.subscriber.deliver();
    connection.transaction.marked(outcome.watchMarks());
    if (outcome.consumedBytes() > 0) {
      advanceTo(position + outcome.consumedBytes());
    }
    if (outcome.block() != null) {
      await(outcome.block());
    } else if (block != null) {
      // The pop was woken, and has to go again on other terms.
      propose();
    }
    connection.proceed();
  }

  @Override
  public void failed(RuntimeException failure) {
    land();
    if (failure instanceof UnavailableException) {
      if (!shared.cluster.loop.serving()) {
        shared.admission.refuseAll(String.valueOf(failure.getMessage()));
      }
      connection.refuseRequests("CLUSTERDOWN " + failure.getMessage());
    } else if (failure instanceof IllegalArgumentException) {
      connection.refuseRequests("ERR " + failure.getMessage());
    } else {
      // No reply can say "perhaps". A closed connection is how Redis clients learn that.
      connection.closeAfterReplies();
    }
    shared.admission.proceed();
  }

  @Override
  public void refused(String why) {
    ticket = null;
    connection.refuseRequests("CLUSTERDOWN " + why);
  }

  /** The connection has closed. */
  void close() {
    stopWaiting();
    if (ticket != null && !isSent) {
      shared.admission.withdraw(ticket);
    }
  }

  /** Answers every step that has not run with this error. */
  void refuse(String error) {
    steps.refuse(position, error, connection.reply);
    advanceTo(steps.size());
  }

  private void advanceTo(int next) {
    stopWaiting();
    position = next;
    if (position == steps.size()) {
      if (isStarted && !hasBlocked) {
        shared.options.timings().answered(shared.scheduler.nowNanos() - startNanos, steps.count());
      }
      isStarted = false;
      hasBlocked = false;
      connection.tracker.hasException = false;
      steps.clear();
      footprint.clear();
      position = 0;
      sealed = false;
      hasLostTurn = false;
      allowance.finish();
      connection.transaction.unitEnded();
    }
  }

  private void await(BlockingWait wanted) {
    if (block == null && wanted.timeoutMillis() > 0) {
      timeout = shared.scheduler.after(wanted.timeoutMillis(), () -> unblock(Reply::nilArray));
    }
    if (wanted.retry() != null) {
      steps.replace(position, wanted.retry());
    }
    hasBlocked = true;
    block = wanted;
    blockBytes = wanted.bytes();
    shared.waiters.add(this, wanted);
    if (endOfWait != null) {
      endWait(endOfWait);
    }
  }

  @Override
  public void wake() {
    if (!isInFlight()) {
      propose();
    }
  }

  /** Ends the wait with this reply, unless a pop that is in flight succeeds. */
  public void unblock(Consumer<Reply> answer) {
    if (isInFlight()) {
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
      shared.waiters.remove(this);
      block = null;
      blockBytes = 0;
      endOfWait = null;
    }
    if (timeout != null) {
      timeout.cancel();
      timeout = null;
    }
  }
}
