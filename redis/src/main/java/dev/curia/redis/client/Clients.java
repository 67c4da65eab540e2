package dev.curia.redis.client;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.command.CommandTable;
import dev.curia.redis.command.FirstVersion;
import dev.curia.redis.data.Listener;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Footprint;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Terms;
import dev.curia.redis.machine.Unit;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.ReplicaLoop;
import dev.curia.replication.machine.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All the clients of one replica, and what they share. Use it on the replica's loop only. */
public final class Clients {
  /** Every command that the server knows. */
  public static final CommandTable COMMANDS =
      CommandTable.DATA
          .with("transactions", Transaction.COMMANDS)
          .with("pubsub", SubscriptionCommands.COMMANDS)
          .with("connection", ConnectionCommands.COMMANDS)
          .with("server", InfoCommands.COMMANDS)
          .with("server", CommandCommands.COMMANDS)
          .with("sentinel", Sentinel.COMMANDS)
          .with("curia", AdminCommands.COMMANDS);

  /** The most clients of one replica. */
  public static final int MAX_CONNECTIONS = 10_000;

  static final int TICK_MILLIS = 100;

  /** All connections together may hold this part of the heap. */
  private static final int HEAP_PER_BUFFERED_BYTE = 6;

  /** What a unit may hold beyond its largest step: keys, and its terms. */
  private static final int UNIT_OVERHEAD_BYTES = 192 << 10;

  private static final Logger LOG = LoggerFactory.getLogger(Clients.class);

  // Saying "all keys" saves CPU, but on a long link its conflicts would cost a round trip.
  private static final int UNIT_KEYS_NEARBY = 12;
  private static final int UNIT_KEYS_FAR_APART = 4096;
  private static final long FAR_APART_MICROS = 5000;

  final RedisMachine machine;
  final ReplicaLoop<Unit, Value, Outcome> loop;
  final Scheduler scheduler;
  final Administration administration;
  final Subscriptions subscriptions;
  final Waiters waiters;
  final Sentinel sentinel;
  final Options options;
  final Admission admission = new Admission(this);

  /** Charged with what connections do by themselves, outside the state machine. */
  final Budget budget = new Budget();

  final Backlog backlog;
  final Encoder scratch = new Encoder();
  Status.Memory memory = Status.Memory.UNLIMITED;
  final Map<Long, Connection> connections = new LinkedHashMap<>();
  Statistics statistics = new Statistics();
  long bufferedBytes;
  long uptimeMillis;
  boolean isFarApart;

  private final Reclaimer reclaimer;

  private int version = RedisMachine.VERSION;

  private long lastConnectionId;
  private boolean closed;

  /**
   * What an operator can choose, or the process allows.
   *
   * @param maxConnections at most {@link #MAX_CONNECTIONS}
   */
  public record Options(int maxConnections, Passwords passwords) {}

  /**
   * Starts to serve, and to reclaim expired keys.
   *
   * @param machine the one that the loop's replica runs
   */
  public static Clients start(
      RedisMachine machine,
      ReplicaLoop<Unit, Value, Outcome> loop,
      Scheduler scheduler,
      Administration administration,
      Options options) {
    Clients clients = new Clients(machine, loop, scheduler, administration, options);
    machine.listen(clients.new Events());
    scheduler.soon(clients::tick);
    return clients;
  }

  private Clients(
      RedisMachine machine,
      ReplicaLoop<Unit, Value, Outcome> loop,
      Scheduler scheduler,
      Administration administration,
      Options options) {
    this.machine = machine;
    this.loop = loop;
    this.scheduler = scheduler;
    this.administration = administration;
    this.options = options;
    backlog = new Backlog(scheduler, budget);
    subscriptions = new Subscriptions(scheduler);
    waiters = new Waiters(loop, scheduler);
    sentinel = new Sentinel(subscriptions);
    reclaimer = new Reclaimer(this);
    observe(loop.status());
  }

  /** Takes on a new client. */
  public Connection connect(Transport transport) {
    statistics.connections++;
    Connection connection = new Connection(this, ++lastConnectionId, transport);
    if (closed) {
      connection.close();
    } else if (connections.size() < options.maxConnections()) {
      connections.put(connection.id, connection);
    } else {
      connection.closeWithError("ERR max number of clients reached");
    }
    return connection;
  }

  /** Takes no more requests, and closes each connection once it has answered those it has. */
  public void finish() {
    closed = true;
    List.copyOf(connections.values()).forEach(Connection::inputEnded);
  }

  /** Closes every connection. */
  public void close() {
    closed = true;
    List.copyOf(connections.values()).forEach(Connection::close);
  }

  private void tick() {
    if (closed) {
      return;
    }
    scheduler.after(TICK_MILLIS, this::tick);
    uptimeMillis += TICK_MILLIS;
    Status status = loop.status();
    isFarApart =
        status.members().stream().anyMatch(member -> member.roundTripMicros() > FAR_APART_MICROS);

    observe(status);
    sentinel.observe(status);
    if (status.serving()) {
      reclaimer.tick(status);
    } else {
      // No push can reach them here. Their pops fail unless the quorum comes back soon.
      waiters.wakeAll();
    }
  }

  Footprint footprint() {
    return new Footprint(
        () -> isFarApart ? UNIT_KEYS_FAR_APART : UNIT_KEYS_NEARBY,
        key -> loop.peek(state -> state.get(key) != null));
  }

  private void observe(Status status) {
    memory = status.memory();
    machine.observe(memory);
    // A replica that has no cluster yet must not send units that no budget holds.
    version = status.version().machine() == 1 ? 1 : RedisMachine.VERSION;
  }

  /** The terms of a unit that is sent now. */
  Terms terms(int flags, long work) {
    if (version == 1) {
      return new Terms(
          1,
          (flags & (Terms.ALL_KEYS | Terms.RESP3)) | (isPastLimit() ? Terms.MEMORY_FULL : 0),
          0,
          0);
    }
    return new Terms(
        version, flags, work, (flags & Terms.HEAVY) == 0 ? 0 : loop.peek(RedisMachine::turn));
  }

  /** Only version 1, or a limit that was lowered, leaves the data past its limit. */
  boolean isPastLimit() {
    return machine.census().usedBytes() > memory.limitBytes();
  }

  /** The most bytes in one step, such as a transaction. */
  int maxStepBytes() {
    return memory.maxCommandBytes() - UNIT_OVERHEAD_BYTES;
  }

  int maxRequestBytes() {
    return Math.min(maxStepBytes(), version == 1 ? FirstVersion.REQUEST_BYTES : Request.MAX_BYTES);
  }

  /**
   * The hard limit on a request. It is lower in a small heap, where the collector takes more of the
   * time.
   */
  long maxWork() {
    return Math.min(Budget.MAX_WORK, memory.heapBytes() / 2 * 3);
  }

  long maxBufferedBytes() {
    return memory.heapBytes() / HEAP_PER_BUFFERED_BYTE;
  }

  /** Whether connections should read ahead no further, so that none has to be dropped. */
  boolean isShortOfMemory() {
    return bufferedBytes > maxBufferedBytes() / 3;
  }

  /** Notes a change in what a connection holds, and drops the greediest ones past the limit. */
  void buffered(long moreBytes) {
    bufferedBytes += moreBytes;
    if (moreBytes > 0) {
      shed();
    }
  }

  private void shed() {
    if (!holdsTooMuch()) {
      return;
    }
    boolean isMessages = subscriptions.heldBytes > bufferedBytes;
    List<Connection> greediestLast = new ArrayList<>(connections.values());
    ToLongFunction<Connection> held =
        one -> one.heldBytes() + (isMessages ? one.subscriber.backlogBytes() : 0);
    greediestLast.sort(Comparator.comparingLong(held));
    for (int i = greediestLast.size() - 1; i >= 0 && holdsTooMuch(); i--) {
      LOG.warn(
          "Dropped the client {}, which with {} KiB held the most of the {} MiB allowed for clients' buffers",
          greediestLast.get(i).remoteAddress(),
          held.applyAsLong(greediestLast.get(i)) >> 10,
          maxBufferedBytes() >> 20);
      greediestLast.get(i).close();
    }
  }

  private boolean holdsTooMuch() {
    return bufferedBytes + subscriptions.heldBytes > maxBufferedBytes();
  }

  private final class Events implements Listener {
    @Override
    public int published(boolean shard, byte[] channel, byte[] message) {
      int reached = subscriptions.publish(shard, channel, message);
      shed();
      return reached;
    }

    @Override
    public void settled(boolean kept) {
      subscriptions.settle(kept);
    }

    @Override
    public void heavyBegins() {
      admission.heavyBegins();
    }

    @Override
    public void heavyRan(long work) {
      admission.heavyRan(work);
    }

    @Override
    public void collectionStored(Key key) {
      waiters.signal(key);
    }

    @Override
    public void failed(String error) {
      statistics.countError(error);
    }

    @Override
    public void restored() {
      // Subscribers have missed messages, which in Redis only a broken connection tells them.
      connections.values().stream()
          .filter(one -> one.subscriber.isSubscribed())
          .toList()
          .forEach(Connection::close);
      scheduler.soon(waiters::wakeAll);
    }
  }
}
