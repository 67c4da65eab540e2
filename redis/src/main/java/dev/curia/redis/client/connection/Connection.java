package dev.curia.redis.client.connection;

import static dev.curia.redis.command.Command.Flag.BLOCKS;
import static dev.curia.redis.command.Command.Flag.GROWS;
import static dev.curia.redis.command.Command.Flag.NOT_QUEUED;
import static dev.curia.redis.command.Command.Flag.RUNS_AHEAD;
import static dev.curia.redis.command.Command.Flag.SECRET;
import static dev.curia.redis.command.Command.Flag.SINCE_VERSION_2;
import static dev.curia.redis.command.Command.Flag.STATELESS;
import static dev.curia.redis.command.Command.Flag.SUBSCRIBES;
import static dev.curia.redis.command.Command.Flag.WHILE_SUBSCRIBED;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.OverBudget;
import dev.curia.redis.client.push.Sentinel;
import dev.curia.redis.client.push.SharedBytes;
import dev.curia.redis.client.shared.Backlog;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.Denial;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.events.TopicKind;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.ProtocolException;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.redis.resp.RequestDecoder;
import java.nio.ByteBuffer;
import java.util.Locale;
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
  public final Tracker tracker;
  public int database;

  /** Replies that are due, and not yet given to the transport. */
  public final Reply reply;

  public String name = "";
  public String libraryName = "";
  public String libraryVersion = "";
  public String lastCommand = "NULL";

  /** What SENTINEL GET-MASTER-ADDR-BY-NAME last gave. */
  public Sentinel.@Nullable Address toldMaster;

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
  private long heardAtMillis;
  private long requestsTaken;

  /** Replies are dropped until this many requests have been taken and have run, if it is not 0. */
  private long silentUntil;

  private boolean inputEnded;

  /** Whether it has ever sent a request for the data, or had one refused for lack of a quorum. */
  private boolean needsQuorum;

  /** It closes once it has answered more than this many requests, and has no more. */
  private long leavesAfter = Long.MAX_VALUE;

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
    heardAtMillis = connectedAtMillis;

    output = new Output(transport, shared);
    reply = new Reply(error -> shared.statistics.countError(error), shared.budget);
    pipeline = new Pipeline(this, shared);
    transaction = new Transaction(shared.cluster.footprint());
    subscriber = new Subscriber(this);
    login = new Login(this);
    tracker = new Tracker(this);

    login.require();
  }

  /** Takes bytes from the client. Call {@link #proceed} when no more are at hand. */
  public void received(ByteBuffer bytes) {
    all.review();
    if (!closed && !inputEnded && protocolError == null) {
      shared.statistics.inputBytes += bytes.remaining();
      heardAtMillis = shared.uptimeMillis;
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

  /**
   * Closes just after the next reply. A client that sends one request after another then sees the
   * close before it sends again, and so loses none.
   */
  public void leave() {
    leavesAfter = pipeline.isEmpty() ? requestsTaken : requestsTaken - 1;
  }

  public boolean needsQuorum() {
    return needsQuorum;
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
    boolean idle = pipeline.isEmpty() && mayReply() && !hasYielded && !subscriber.isWaiting();
    if (idle && protocolError != null) {
      closeWithError(protocolError);
    } else if (inputEnded && (idle || pipeline.isBlocked())) {
      closeAfterReplies();
    } else if (idle
        && requestsTaken > leavesAfter
        && input.buffered() == 0
        && !transaction.isOpen()) {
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
        login.requestTaken();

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

  /** Returns false if the request has to wait for those before it, or for the latest users. */
  private boolean take(Request request) {
    boolean behindOthers = !pipeline.isEmpty();
    int replyStart = reply.size();
    shared.budget.spend(
        Cost.REQUEST
            + (long) Cost.ARGUMENT * request.count()
            + request.encodedLength() / Cost.BYTES_PER_UNIT);
    try {
      Command command = admit(request);
      if ((behindOthers && mustBeFirst(command, request))
          || (subscriber.isWaiting() && !command.has(SUBSCRIBES))) {
        return false;
      }
      lastCommand = command.name();
      if (!isPermitted(command, request)) {
        return false;
      } else if (command.action() instanceof LocalAction || command.has(SECRET)) {
        runWithinBudget(command, request, replyStart);
      } else {
        run(command, request);
      }
      endException(command);
    } catch (ErrorReply error) {
      refuse(error);
    }
    if (behindOthers && reply.size() > replyStart) {
      pipeline.steps.answer(reply, replyStart);
    }
    return !closed;
  }

  /** Returns false while that cannot be told yet, and throws if the answer is no. */
  private boolean isPermitted(Command command, Request request) {
    Denial denial = login.denial(command, request);
    if (login.needsRefresh(command, request, denial != null)) {
      if (pipeline.isEmpty() && !subscriber.isWaiting()) {
        login.refresh();
      }
      return false;
    } else if (denial != null) {
      all.inspector.denied(
          this,
          command,
          denial,
          transaction.isOpen() ? Call.Origin.TRANSACTION : Call.Origin.CLIENT,
          shared.nowMicros() / 1000);
      transaction.spoil();
      throw denial.error(Call.Origin.CLIENT);
    }
    return true;
  }

  /** CLIENT CACHING holds for one command or transaction, which therefore gets a unit to itself. */
  private void endException(Command command) {
    if (tracker.hasException && !pipeline.isEmpty()) {
      pipeline.seal();
    } else if (tracker.hasException) {
      tracker.hasException = transaction.isOpen() || command.name().startsWith("client|");
    }
  }

  private void refuse(ErrorReply error) {
    if (subscriber.isWaiting()) {
      confirmations().error(error.text());
      sendConfirmations();
    } else {
      reply.error(error.text());
    }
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
      sendConfirmations();
    }
  }

  private void sendConfirmations() {
    if (confirmations != null) {
      subscriber.send(confirmations.toBytes());
      confirmations = null;
      subscriber.deliver();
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
    if (isAnsweredHere(command)) {
      return !transaction.isOpen();
    }
    return command.action() instanceof LocalAction
        ? !command.has(RUNS_AHEAD)
        : command.has(BLOCKS) && shared.waiters.size() > 0;
  }

  /**
   * SELECT must not fail for want of a quorum, or what follows it would go to the wrong database.
   */
  private boolean isAnsweredHere(Command command) {
    return (command.has(STATELESS) && command.name().equals("select"))
        || (shared.cluster.version == 1 && command.name().startsWith("pubsub|"));
  }

  /** Finds the command, and refuses it if this connection may not run it now. */
  private Command admit(Request request) {
    Command command = null;
    try {
      command = all.commands.find(request);
      command.checkArity(request);
      login.checkLoggedIn(command);
      if (command.has(GROWS) && shared.cluster.isPastLimit()) {
        throw ErrorReply.outOfMemory();
      } else if (command.has(SINCE_VERSION_2)
          && shared.cluster.version == 1
          && (transaction.isOpen() || !isAnsweredHere(command))) {
        throw new ErrorReply(
            "ERR " + command.title() + " is available once every replica has been upgraded");
      } else if (onlyListens() && !command.has(WHILE_SUBSCRIBED)) {
        throw new ErrorReply(
            "ERR Can't execute '"
                + command.name()
                + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in"
                + " this context");
      }
      return command;
    } catch (ErrorReply refused) {
      if (command != null) {
        shared.statistics.of(command).rejected++;
      }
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

  private void run(Command command, Request given) {
    boolean isLocal = command.action() instanceof LocalAction;
    Request request = command.has(SECRET) && !isLocal ? prepared(given) : given;
    if (transaction.isOpen() && !command.has(NOT_QUEUED)) {
      needsQuorum = true;
      transaction.queue(this, command, request);
    } else if (isLocal) {
      if (!command.has(RUNS_AHEAD)) {
        deliverPushes();
      }
      all.inspector.runLocal(this, command, request, reply);
    } else if (!(command.has(STATELESS) || isAnsweredHere(command)) || !pipeline.isEmpty()) {
      needsQuorum = true;
      pipeline.add(command, request);
    } else if (command.name().equals("ping")) {
      deliverPushes();
      ping(command, request);
    } else {
      pipeline.answerAtOnce(command, request);
    }
  }

  /**
   * No message may follow the reply that ends its subscription or changes its protocol, and clients
   * send PING to learn that they have had all.
   */
  private void deliverPushes() {
    shared.tracking.broadcast();
    subscriber.deliver();
  }

  private Request prepared(Request setUser) {
    try {
      return UserRules.prepare(setUser, all.commands, shared.budget);
    } catch (ErrorReply refused) {
      transaction.spoil();
      throw refused;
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

  private void checkServing() {
    if (!shared.cluster.loop.serving()) {
      // Redisson greets a sentinel with PING, and repeats that after this error until the
      // connection is closed. Meanwhile it asks no other sentinel.
      needsQuorum = true;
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
    held += transaction.size() + subscriber.size() + tracker.size();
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

  /** Its line in CLIENT LIST. */
  public String describe() {
    String flags =
        (all.inspector.monitors.has(this) ? "O" : "")
            + (subscriber.isSubscribed() ? "P" : "")
            + (transaction.isOpen() ? "x" : "")
            + (pipeline.isBlocked() ? "b" : "")
            + (tracker.isOn() ? "t" : "");
    return String.format(
        Locale.ROOT,
        "id=%d addr=%s name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d multi=%d tot-mem=%d"
            + " cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s",
        id,
        remoteAddress(),
        name,
        (shared.uptimeMillis - connectedAtMillis) / 1000,
        (shared.uptimeMillis - heardAtMillis) / 1000,
        flags.isEmpty() ? "N" : flags,
        database,
        subscriber.names(TopicKind.CHANNEL).size(),
        subscriber.names(TopicKind.PATTERN).size(),
        subscriber.names(TopicKind.SHARD).size(),
        transaction.length(),
        heldBytes,
        lastCommand,
        login.name(),
        tracker.redirect(),
        reply.resp3() ? 3 : 2,
        libraryName,
        libraryVersion);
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
    tracker.turnOff();
    all.inspector.monitors.remove(this);

    if (pending != null) {
      pending.closed();
    }
    all.byId.remove(id);
    all.buffered(-heldBytes);
  }
}
