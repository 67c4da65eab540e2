package dev.curia.redis.client;

import dev.curia.redis.admin.Usage;
import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.Connections;
import dev.curia.redis.client.connection.Transport;
import dev.curia.redis.client.local.AdminCommands;
import dev.curia.redis.client.local.CommandCommands;
import dev.curia.redis.client.local.ConnectionCommands;
import dev.curia.redis.client.local.InfoCommands;
import dev.curia.redis.client.local.SentinelCommands;
import dev.curia.redis.client.local.SubscriptionCommands;
import dev.curia.redis.client.local.TransactionCommands;
import dev.curia.redis.client.shared.Administration;
import dev.curia.redis.client.shared.ClusterView;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.redis.client.shared.Reclaimer;
import dev.curia.redis.client.shared.Scheduler;
import dev.curia.redis.client.shared.Shared;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.KeyspaceListener;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Status;
import dev.curia.replication.server.ReplicaLoop;
import java.util.List;
import java.util.Map;

/** Serves the clients of one replica. Use it on the replica's loop only. */
public final class Clients {
  /** Every command that the server knows. */
  public static final CommandTable COMMANDS =
      CommandTable.DATA
          .with("transactions", TransactionCommands.COMMANDS)
          .with("pubsub", SubscriptionCommands.COMMANDS)
          .with("connection", ConnectionCommands.COMMANDS)
          .with("server", InfoCommands.COMMANDS)
          .with("server", CommandCommands.COMMANDS)
          .with("sentinel", SentinelCommands.COMMANDS)
          .with("curia", AdminCommands.COMMANDS);

  /** The most clients of one replica. */
  public static final int MAX_CONNECTIONS = 10_000;

  static final int TICK_MILLIS = 100;

  final Shared shared;
  final Connections connections;

  private final Reclaimer reclaimer;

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
    ClusterView cluster = new ClusterView(machine, loop);
    shared = new Shared(cluster, scheduler, administration, options.passwords());
    connections = new Connections(shared, COMMANDS, options.maxConnections());
    reclaimer = new Reclaimer(cluster);
  }

  /** Takes on a new client. */
  public Connection connect(Transport transport) {
    shared.statistics.connections++;
    Connection connection = new Connection(shared, connections, ++lastConnectionId, transport);
    if (closed) {
      connection.close();
    } else if (connections.byId.size() < connections.maxCount) {
      connections.byId.put(connection.id, connection);
    } else {
      connection.closeWithError("ERR max number of clients reached");
    }
    return connection;
  }

  /** Takes no more requests, and closes each connection once it has answered those it has. */
  public void finish() {
    closed = true;
    List.copyOf(connections.byId.values()).forEach(Connection::inputEnded);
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
    Status status = shared.cluster.loop.status();
    shared.cluster.observe(status);
    shared.sentinel.observe(status);
    if (status.serving()) {
      reclaimer.tick(status);
    } else {
      // No push can reach them here. Their pops fail unless the quorum comes back soon.
      shared.waiters.wakeAll();
    }
  }

  private final class Events implements KeyspaceListener {
    @Override
    public int published(boolean shard, byte[] channel, byte[] message) {
      int reached = shared.subscriptions.publish(shard, channel, message);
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
    public void collectionStored(Key key) {
      shared.waiters.signal(key);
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
    }
  }
}
