package dev.curia.redis.client;

import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.Connections;
import dev.curia.redis.client.connection.Options;
import dev.curia.redis.client.connection.Shared;
import dev.curia.redis.client.connection.Transport;
import dev.curia.redis.client.local.AclCommands;
import dev.curia.redis.client.local.AdminCommands;
import dev.curia.redis.client.local.CommandCommands;
import dev.curia.redis.client.local.ConnectionCommands;
import dev.curia.redis.client.local.InfoCommands;
import dev.curia.redis.client.local.InspectionCommands;
import dev.curia.redis.client.local.SentinelCommands;
import dev.curia.redis.client.local.SubscriptionCommands;
import dev.curia.redis.client.local.TrackingCommands;
import dev.curia.redis.client.local.TransactionCommands;
import dev.curia.redis.client.shared.ClusterView;
import dev.curia.redis.client.shared.Reclaimer;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.Audience;
import dev.curia.redis.events.KeyspaceListener;
import dev.curia.redis.events.TopicKind;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Status;
import dev.curia.replication.server.ReplicaLoop;
import dev.curia.server.admin.Administration;
import dev.curia.server.admin.Usage;
import dev.curia.server.port.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Serves the clients of one replica. Use it on the replica's loop only. */
public final class Clients {
  /** Every command that the server knows. */
  public static final CommandTable COMMANDS =
      CommandCommands.withHelp(
          CommandTable.DATA
              .with("transactions", TransactionCommands.COMMANDS)
              .with("pubsub", SubscriptionCommands.COMMANDS)
              .with("connection", ConnectionCommands.COMMANDS)
              .with("connection", TrackingCommands.COMMANDS)
              .with("server", AclCommands.COMMANDS)
              .with("server", InspectionCommands.COMMANDS)
              .with("server", InfoCommands.COMMANDS)
              .with("server", CommandCommands.COMMANDS)
              .with("sentinel", SentinelCommands.COMMANDS)
              .with("curia", AdminCommands.COMMANDS));

  static final int TICK_MILLIS = 100;

  /** So long without a quorum, and the clients that could do better elsewhere are sent away. */
  private static final int STRANDED_MILLIS = 1_500;

  /** How long clients that follow Sentinel's events get to move by themselves. */
  private static final int MOVING_MILLIS = 500;

  /**
   * A busy client's connection is closed after a reply, which is safe. The others are closed once
   * none has gone in that way for so long, so that a pool has time to use each of its own.
   */
  private static final int LEAVING_MILLIS = 300;

  private static final int MAX_LEAVING_ROUNDS = 4;

  /**
   * Ids end in a number that comes from the replica's name, so that one means nothing at another.
   */
  private static final int ID_STRIDE = 1024;

  final Shared shared;
  final Connections connections;

  private final Reclaimer reclaimer;

  private long lastConnectionId;
  private boolean closed;
  private long servedAtMillis;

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
    machine.listen(clients.new Events(), clients.connections.inspector);
    scheduler.soon(clients::tick);
    return clients;
  }

  private Clients(
      RedisMachine machine,
      ReplicaLoop<Unit, Value, Outcome> loop,
      Scheduler scheduler,
      Administration administration,
      Options options) {
    ClusterView cluster = new ClusterView(machine, loop);
    shared = new Shared(cluster, scheduler, administration, options);
    connections = new Connections(shared, COMMANDS);
    lastConnectionId = Math.floorMod(cluster.name.hashCode(), ID_STRIDE);
    servedAtMillis = scheduler.nowMillis();
    reclaimer = new Reclaimer(cluster);
  }

  /** Takes on a new client. */
  public Connection connect(Transport transport) {
    shared.statistics.connections++;
    lastConnectionId += ID_STRIDE;
    Connection connection = new Connection(shared, connections, lastConnectionId, transport);
    if (closed) {
      connection.close();
    } else if (connections.byId.size() < connections.maxCount) {
      connections.byId.put(connection.id, connection);
    } else {
      shared.statistics.rejectedConnections++;
      connection.closeWithError("ERR max number of clients reached");
    }
    return connection;
  }

  /**
   * Has Sentinel name another replica, and tells when its clients have had time to hear of that.
   */
  public void stepAside(Runnable then) {
    if (closed || !shared.cluster.loop.serving() || steered().findAny().isEmpty()) {
      then.run();
    } else {
      shared.sentinel.leave();
      shared.scheduler.after(MOVING_MILLIS, then);
    }
  }

  private Stream<Connection> steered() {
    return connections.byId.values().stream()
        .filter(one -> one.needsQuorum() && shared.sentinel.steers(one.remoteAddress()));
  }

  /**
   * Takes no more clients, and closes each connection once it has answered the requests that it
   * has.
   */
  public void finish() {
    closed = true;
    connections.byId.values().forEach(Connection::leave);
    closeIdle(MAX_LEAVING_ROUNDS);
  }

  private void closeIdle(int rounds) {
    int before = connections.byId.size();
    shared.scheduler.after(
        LEAVING_MILLIS,
        () -> {
          if (rounds > 1 && connections.byId.size() < before) {
            closeIdle(rounds - 1);
          } else {
            List.copyOf(connections.byId.values()).forEach(Connection::inputEnded);
          }
        });
  }

  /** Closes every connection. */
  public void close() {
    closed = true;
    List.copyOf(connections.byId.values()).forEach(Connection::close);
  }

  /** How much the replica holds and has served. */
  public Usage usage() {
    return new Usage(
        shared.cluster.machine.census().usedBytes(),
        shared.cluster.memory.limitBytes(),
        connections.byId.size(),
        connections.maxCount,
        shared.statistics.requests,
        Map.copyOf(shared.statistics.errorsByCode));
  }

  private void tick() {
    if (closed) {
      return;
    }
    shared.scheduler.after(TICK_MILLIS, this::tick);
    shared.uptimeMillis += TICK_MILLIS;
    if (shared.uptimeMillis % 1000 == 0) {
      shared.statistics.secondPassed();
    }
    Status status = shared.cluster.loop.status();
    shared.cluster.observe(status);
    shared.sentinel.observe(status);
    shared.peakBytes = Math.max(shared.peakBytes, shared.cluster.machine.dataBytes());
    if (status.serving()) {
      servedAtMillis = shared.scheduler.nowMillis();
      reclaimer.tick(status);
      shared.subscriptions.registrar.tick(status);
      return;
    }
    // No push can reach them here. Their pops fail unless the quorum comes back soon.
    shared.waiters.wakeAll();
    if (shared.scheduler.nowMillis() - servedAtMillis >= STRANDED_MILLIS) {
      // A cache would go on serving what is being changed elsewhere. Only a closed connection
      // empties it.
      Stream.concat(steered(), connections.byId.values().stream().filter(one -> one.tracker.isOn()))
          .toList()
          .forEach(Connection::closeAfterReplies);
    }
  }

  private final class Events implements KeyspaceListener {
    @Override
    public int published(TopicKind kind, byte[] channel, byte[] message) {
      int reached = shared.subscriptions.publish(kind, channel, message);
      connections.shed();
      return reached;
    }

    @Override
    public void settled(boolean kept) {
      shared.subscriptions.settle(kept);
    }

    @Override
    public void heavyBegins() {
      shared.admission.heavyBegins();
    }

    @Override
    public void heavyRan(long work) {
      shared.admission.heavyRan(work);
    }

    @Override
    public void ready(Key key) {
      shared.waiters.signal(key);
    }

    @Override
    public void modified(Key key) {
      shared.tracking.modified(key, true);
    }

    @Override
    public void expiring(Key key) {
      shared.tracking.modified(key, false);
    }

    @Override
    public void flushed() {
      shared.tracking.invalidateAll();
      shared.waiters.signalAll();
    }

    @Override
    public void settingsChanged() {
      connections.settingsChanged();
    }

    @Override
    public void registered(long token, long changes) {
      shared.subscriptions.registrar.running(token, changes);
    }

    @Override
    public Audience audience() {
      return shared.subscriptions;
    }

    @Override
    public void failed(String error) {
      shared.statistics.countError(error);
    }

    @Override
    public void restored() {
      // Subscribers have missed messages, which in Redis only a broken connection tells them.
      connections.byId.values().stream()
          .filter(one -> one.subscriber.isSubscribed())
          .toList()
          .forEach(Connection::close);
      shared.scheduler.soon(shared.waiters::wakeAll);
      shared.tracking.invalidateAll();
      settingsChanged();
    }
  }
}
