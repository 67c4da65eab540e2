package dev.curia.redis.client.connection;

import static dev.curia.redis.command.Command.Flag.BLOCKS;
import static dev.curia.redis.command.Command.Flag.GROWS;
import static dev.curia.redis.command.Command.Flag.NOT_QUEUED;
import static dev.curia.redis.command.Command.Flag.RUNS_AHEAD;
import static dev.curia.redis.command.Command.Flag.STATELESS;
import static dev.curia.redis.command.Command.Flag.WHILE_SUBSCRIBED;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.OverBudget;
import dev.curia.redis.client.shared.Backlog;
import dev.curia.redis.client.shared.Shared;
import dev.curia.redis.client.shared.SharedBytes;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.ProtocolException;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.redis.resp.RequestDecoder;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One client: its requests come in as bytes, and each gets its reply, in order. */
public final class Connection implements Backlog.Member {
  /** Many clients write a whole pipeline before they read, so this is generous. */
  private static final int MAX_BACKLOG_BYTES = 64 << 20;

  private static final int READ_AHEAD_BYTES = 1 << 20;
  private static final int KEPT_REPLY_BYTES = 16 << 10;

  /** The hard limit on a request that this replica answers by itself. */
  private static final long LOCAL_WORK = 200 * Cost.MILLISECOND;

  /** A request up to this size is taken at once if it is the first, however busy the replica is. */
  private static final int SHORT_BYTES = 1024;

  /** About what INFO takes. Commands whose work grows with anything charge for that. */
  private static final long LOCAL_COMMAND_WORK = 50 * Cost.MICROSECOND;

  /** The objects of a connection and of its socket. */
  private static final int OWN_BYTES = 2048;

  public final Shared shared;

  /** This one and the others of its replica. */
  public final Connections all;

  public final long id;
  public final long connectedAtMillis;
  public final Pipeline pipeline;
  public final Transaction transaction;
  public final Subscriber subscriber;
  public final Login login;

  /** Replies that are due, and not yet given to the transport. */
  public final Reply reply;

  public String name = "";
  public String libraryName = "";
  public String libraryVersion = "";
  public String lastCommand = "NULL";

  private final Transport transport;
  private final Output output;
  private @Nullable Reply confirmations;
  private final RequestDecoder input = new RequestDecoder();
  private @Nullable String protocolError;

  /** The error for requests that queued behind one that found no quorum. */
  private @Nullable String refusal;

  /** A local command that has yet to finish its reply. */
  private @Nullable Pending pending;

  private long heldBytes;
  private long requestsTaken;

  /** Replies are dropped until this many requests have been taken and have run, if it is not 0. */
  private long silentUntil;

  private boolean inputEnded;

  /** Whether it has requests at hand that it takes in its next turn. */
  private boolean hasYielded;

  private boolean closed;

  /** A local command that takes time. Nothing else is written until it calls {@link #resume}. */
  public interface Pending {
    default void drained() {}

    default void closed() {}
  }

  public Connection(Shared shared, Connections all, long id, Transport transport) {
    this.shared = shared;
    this.all = all;
    this.id = id;
    this.transport = transport;
    connectedAtMillis = shared.uptimeMillis;
    output = new Output(transport, shared);
    reply = new Reply(error -> shared.statistics.countError(error), shared.budget);
    pipeline = new Pipeline(this, shared);
    transaction = new Transaction(shared.cluster.footprint());
    subscriber = new Subscriber(this);
    login = new Login(this);
    login.require();
  }

  /** Takes bytes from the client. Call {@link #proceed} when no more are at hand. */
  public void received(ByteBuffer bytes) {
    if (!closed && !inputEnded && protocolError == null) {
      input.append(bytes);
      if (input.buffered() > READ_AHEAD_BYTES) {
        account();
      }
    }
  }

  /** The client will send no more, but may still read the replies to what it has sent. */
  public void inputEnded() {
    inputEnded = true;
    proceed();
  }

  /** The client has read what was waiting for it. */
  public void drained() {
    if (pending != null) {
      pending.drained();
    }
    proceed();
  }

  @Override
  public void takeTurn() {
    if (!awaitsReply()) {
      subscriber.deliver();
    }
    drained();
  }

  /** Runs as many of the received requests as can be run now, and sends the replies. */
  public void proceed() {
    if (refusal != null && pipeline.isEmpty() && shared.cluster.loop.serving()) {
      refusal = null;
    }
    takeRequests();
    while (refusal != null && pipeline.isReady() && mayReply()) {
      pipeline.refuse(refusal);
      takeRequests();
    }
    // A unit that left half full would split a steady client's requests in two from then on.
    if (pipeline.isReady() && mayReply() && !hasYielded) {
      // Those who were waiting for an element go first.
      shared.waiters.wakeSignalled();
      pipeline.propose();
    }
    boolean idle = pipeline.isEmpty() && mayReply() && !hasYielded;
    if (idle && protocolError != null) {
      closeWithError(protocolError);
    } else if (inputEnded && (idle || pipeline.isBlocked())) {
      closeAfterReplies();
    } else if (!closed) {
      int readAhead = all.isShortOfMemory() ? 1 : READ_AHEAD_BYTES;
      transport.reading(idle || input.buffered() < readAhead);
      flush();
    }
  }

  private boolean mayReply() {
    return !closed && pending == null && backlogBytes() < MAX_BACKLOG_BYTES;
  }

  public long backlogBytes() {
    return output.backlogBytes() + reply.size();
  }

  private void takeRequests() {
    hasYielded = false;
    boolean isFirst = true;
    input.limitTo(shared.cluster.maxRequestBytes());
    try {
      // Only a command that is answered at once can change whether more may be answered.
      while (protocolError == null && pipeline.takesMore() && (!pipeline.isEmpty() || mayReply())) {
        if (silentUntil > 0 && silentUntil == requestsTaken) {
          if (!pipeline.isEmpty()) {
            return;
          }
          speak();
        }
        Request request = input.peek();
        if (request == null) {
          login.checkBuffered(input.buffered());
          return;
        }
        if (shared.backlog.isSpent() && !(isFirst && isLight(request))) {
          hasYielded = true;
          shared.backlog.add(this);
          return;
        }
        isFirst = false;
        login.countRequest();
        if (!take(request)) {
          return;
        }
        input.consume();
        requestsTaken++;
        shared.statistics.requests++;
      }
    } catch (ProtocolException malformed) {
      protocolError = "ERR " + malformed.getMessage();
    }
  }

  private static boolean isLight(Request request) {
    return request.encodedLength() <= SHORT_BYTES && CommandTable.DATA.knows(request);
  }

  /** Returns false if the request has to wait for those before it. */
  private boolean take(Request request) {
    boolean behindOthers = !pipeline.isEmpty();
    int replyStart = reply.size();
    Budget budget = shared.budget;
    budget.spend(
        Cost.REQUEST
            + (long) Cost.ARGUMENT * request.count()
            + request.encodedLength() / Cost.BYTES_PER_UNIT);
    try {
      Command command = admit(request);
      if (behindOthers && mustBeFirst(command, request)) {
        return false;
      }
      lastCommand = command.name();
      if (command.action() instanceof LocalAction) {
        runWithinBudget(command, request, replyStart);
      } else {
        run(command, request);
      }
    } catch (ErrorReply error) {
      reply.error(error.text());
    }
    if (behindOthers && reply.size() > replyStart) {
      pipeline.steps.answer(reply, replyStart);
    }
    return !closed;
  }

  /** Such a command changes little but its own connection, so nothing is taken back. */
  private void runWithinBudget(Command command, Request request, int replyStart) {
    Budget budget = shared.budget;
    budget.spend(command.has(RUNS_AHEAD) ? 0 : LOCAL_COMMAND_WORK);
    budget.allow(
        budget.work() + LOCAL_WORK,
        Math.min(
            shared.cluster.maxStepBytes(),
            RedisMachine.workingBytes(shared.cluster.memory.heapBytes())));
    try {
      run(command, request);
    } catch (OverBudget over) {
      reply.truncate(Math.min(replyStart, reply.size()));
      transaction.spoil();
      throw new ErrorReply(
          "ERR the request is over the limit on work or memory of one that a replica answers by itself");
    } finally {
      budget.allow(Budget.NO_LIMIT, Budget.NO_LIMIT);
      if (confirmations != null) {
        writeReplies();
        confirmations.copyTo(output::write, 0);
        confirmations = null;
      }
    }
  }

  /** Where subscriptions are confirmed, which is sent even when replies are not. */
  public Reply confirmations() {
    shared.budget.spend(Cost.MICROSECOND / 2);
    if (confirmations == null) {
      confirmations = new Reply();
      confirmations.resp3(reply.resp3());
    }
    return confirmations;
  }

  /** A pop in the unit of a push would take the element from those who already wait for it. */
  private boolean mustBeFirst(Command command, Request request) {
    if (!pipeline.hasRoomFor(request.encodedLength() + transaction.stepBytes())) {
      return true;
    }
    return command.action() instanceof LocalAction
        ? !command.has(RUNS_AHEAD)
        : command.has(BLOCKS) && shared.waiters.size() > 0;
  }

  /** Finds the command, and refuses it if this connection may not run it now. */
  private Command admit(Request request) {
    try {
      Command command = all.commands.resolve(request);
      login.checkAllowed(command);
      if (command.has(GROWS) && shared.cluster.isPastLimit()) {
        throw ErrorReply.outOfMemory();
      }
      if (onlyListens() && !command.has(WHILE_SUBSCRIBED)) {
        throw new ErrorReply(
            "ERR Can't execute '"
                + command.name()
                + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in"
                + " this context");
      }
      return command;
    } catch (ErrorReply refused) {
      if (isHttp(request)) {
        // A web page made a browser send this, and the body that follows would be commands.
        close();
      }
      transaction.spoil();
      throw refused;
    }
  }

  private static boolean isHttp(Request request) {
    return request.is(0, "post")
        || request.is(0, "host:")
        || (request.count() == 3
            && request.excerpt(1).startsWith("/")
            && request.excerpt(2).startsWith("HTTP/"));
  }

  private boolean onlyListens() {
    return subscriber.isSubscribed() && !reply.resp3();
  }

  private void run(Command command, Request request) {
    if (transaction.isOpen() && !command.has(NOT_QUEUED)) {
      transaction.queue(this, command, request);
    } else if (command.action() instanceof LocalAction action) {
      if (!command.has(RUNS_AHEAD)) {
        // No message may follow the reply that ends its subscription, or changes its protocol.
        subscriber.deliver();
      }
      action.run(this, request, reply);
    } else if (!command.has(STATELESS) || !pipeline.isEmpty()) {
      pipeline.add(command, request);
    } else if (command.name().equals("ping")) {
      ping(command, request);
    } else {
      pipeline.answerAtOnce(command, request);
    }
  }

  private void ping(Command command, Request request) {
    // Balancers check health with PING.
    checkServing();
    if (onlyListens() && request.count() <= 2) {
      reply.array(2);
      reply.bulk("pong");
      reply.bulk(request.count() == 2 ? request.bytes(1) : new byte[0]);
    } else {
      pipeline.answerAtOnce(command, request);
    }
  }

  public void checkServing() {
    if (!shared.cluster.loop.serving()) {
      throw new ErrorReply("CLUSTERDOWN " + shared.cluster.loop.status().trouble());
    }
  }

  /** Fails the unit, and all that follows it until there is a quorum, with no further wait. */
  void refuseRequests(String error) {
    if (!closed) {
      refusal = error;
      pipeline.refuse(error);
      subscriber.deliver();
      takeRequests();
      proceed();
    }
  }

  /**
   * Drops the replies to the present request and to the next, or else to all until {@link #speak}.
   */
  public void silence(boolean onlyNext) {
    writeReplies();
    if (silentUntil != Long.MAX_VALUE) {
      silentUntil = onlyNext ? requestsTaken + 2 : Long.MAX_VALUE;
    }
  }

  public void speak() {
    writeReplies();
    silentUntil = 0;
  }

  public void suspend(Pending command) {
    pending = command;
  }

  public void resume() {
    pending = null;
    subscriber.deliver();
    proceed();
  }

  /** Whether a reply is on its way, which published messages should follow. */
  boolean awaitsReply() {
    return pending != null || pipeline.isInFlight();
  }

  /** Queues encoded replies, after those that are due. */
  public void send(byte[] replies) {
    writeReplies();
    if (silentUntil == 0 && replies.length > 0) {
      output.write(replies, 0, replies.length);
    }
  }

  /** Queues published messages, which are sent even when replies are not. */
  void push(SharedBytes message) {
    writeReplies();
    output.add(message);
  }

  private void writeReplies() {
    if (reply.size() > 0) {
      if (silentUntil == 0) {
        reply.copyTo(output::write, 0);
      }
      reply.reset(KEPT_REPLY_BYTES);
    }
  }

  public void flush() {
    if (closed) {
      return;
    }
    writeReplies();
    output.flush();
    if (output.canSendMore()) {
      shared.backlog.add(this);
    }
    account();
  }

  public int labelBytes() {
    return name.length() + libraryName.length() + libraryVersion.length();
  }

  private void account() {
    long held = OWN_BYTES + labelBytes() + output.heldBytes() + input.capacity() + pipeline.size();
    held += transaction.size() + subscriber.size();
    long more = held - heldBytes;
    heldBytes = held;
    all.buffered(more);
  }

  public long heldBytes() {
    return heldBytes;
  }

  public String remoteAddress() {
    return transport.remoteAddress();
  }

  public boolean isClosed() {
    return closed;
  }

  public void closeWithError(String error) {
    reply.error(error);
    closeAfterReplies();
  }

  public void closeAfterReplies() {
    close(true);
  }

  /** Ends the connection at once. A unit in flight may still run. */
  public void close() {
    close(false);
  }

  private void close(boolean afterReplies) {
    if (closed) {
      return;
    }
    closed = true;
    if (afterReplies) {
      writeReplies();
    }
    output.close(afterReplies);
    subscriber.deliver();
    shared.backlog.remove(this);
    login.end();
    pipeline.close();
    subscriber.unsubscribeFromEverything();
    if (pending != null) {
      pending.closed();
    }
    all.byId.remove(id);
    all.buffered(-heldBytes);
  }
}
