package dev.curia.redis.client;

import dev.curia.redis.command.CommandTable;
import dev.curia.redis.data.Listener;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Footprint;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.ReplicaLoop;
import dev.curia.replication.machine.Status;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  static final int MAX_CONNECTIONS = 10_000;
  static final int TICK_MILLIS = 100;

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
  final Map<Long, Connection> connections = new LinkedHashMap<>();
  Statistics statistics = new Statistics();
  long bufferedBytes;
  long uptimeMillis;

  private final Reclaimer reclaimer;

  private int maxUnitKeys = UNIT_KEYS_NEARBY;
  private long lastConnectionId;
  private boolean closed;

  /**
   * What an operator can choose.
   *
   * @param maxBufferedBytes the most that all connections together may hold
   */
  public record Options(long maxBufferedBytes, Passwords passwords) {}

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
    subscriptions = new Subscriptions();
    waiters = new Waiters(loop, scheduler);
    sentinel = new Sentinel(subscriptions);
    reclaimer = new Reclaimer(machine.census(), loop, footprint());
  }

  /** Takes on a new client. */
  public Connection connect(Transport transport) {
    statistics.connections++;
    Connection connection = new Connection(this, ++lastConnectionId, transport);
    if (closed) {
      connection.close();
    } else if (connections.size() < MAX_CONNECTIONS) {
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
    boolean farApart =
        status.members().stream().anyMatch(member -> member.roundTripMicros() > FAR_APART_MICROS);
    maxUnitKeys = farApart ? UNIT_KEYS_FAR_APART : UNIT_KEYS_NEARBY;
    sentinel.observe(status);
    if (status.serving()) {
      reclaimer.tick(status);
    } else {
      // No push can reach them here. Their pops fail unless the quorum comes back soon.
      waiters.wakeAll();
    }
  }

  Footprint footprint() {
    return new Footprint(() -> maxUnitKeys, key -> loop.peek(state -> state.get(key) != null));
  }

  boolean memoryFull() {
    return machine.census().usedBytes() > machine.maxMemoryBytes();
  }

  /** Notes a change in what a connection holds, and drops the greediest ones past the limit. */
  void buffered(long moreBytes) {
    bufferedBytes += moreBytes;
    while (moreBytes > 0 && bufferedBytes > options.maxBufferedBytes() && !connections.isEmpty()) {
      Connection greediest =
          Collections.max(connections.values(), Comparator.comparingLong(Connection::heldBytes));
      LOG.warn(
          "Dropped the client {}, which held the most of the {} MiB allowed for clients' buffers",
          greediest.remoteAddress(),
          options.maxBufferedBytes() >> 20);
      greediest.close();
    }
  }

  private final class Events implements Listener {
    @Override
    public int published(boolean shard, byte[] channel, byte[] message) {
      return subscriptions.publish(shard, channel, message);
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
      connections.values().forEach(connection -> connection.subscriber.dropIfSubscribed());
      scheduler.soon(waiters::wakeAll);
    }
  }
}
