package dev.curia.verification.simulator;

import dev.curia.redis.client.Clients;
import dev.curia.redis.client.connection.Options;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.replication.machine.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Runs the Redis server's connections and state machine in each process, without sockets, and holds
 * every reply to one {@link SerialRun}.
 */
abstract class RedisWorkload implements Workload {
  static final int MAX_BYTES = 1 << 28;

  final Cluster cluster;
  private final SerialRun serial;
  private final Map<Incarnation, Server> servers = new HashMap<>();
  private final List<RedisSocket> sockets = new ArrayList<>();

  private record Server(RedisReplica replica, Clients clients) {}

  RedisWorkload(Cluster cluster) {
    this(cluster, RedisMachine.VALUE_CODEC);
  }

  RedisWorkload(Cluster cluster, Codec<Value> values) {
    this.cluster = cluster;
    this.serial = new SerialRun(values);
  }

  /** The least that any replica allows for its data. */
  long smallestLimitBytes() {
    return MAX_BYTES;
  }

  @Override
  public void open(Incarnation incarnation) throws IOException {
    RedisReplica replica = new RedisReplica(cluster, incarnation, serial, smallestLimitBytes());
    Options options = new Options(Passwords.NONE);
    ServerLoop loop = new ServerLoop(incarnation);
    servers.put(
        incarnation,
        new Server(replica, Clients.start(replica.machine, replica, loop, loop, options)));
  }

  RedisSocket connect(Incarnation incarnation) {
    Server server = server(incarnation);
    RedisSession session = new RedisSession(server.replica, serial.reference);
    RedisSocket socket = new RedisSocket(server.replica, server.clients, session);
    sockets.add(socket);
    return socket;
  }

  @Override
  public void ended(Incarnation incarnation) {
    servers.remove(incarnation);
  }

  @Override
  public boolean isIdle() {
    sockets.removeIf(RedisSocket::isClosed);
    return sockets.stream().allMatch(RedisSocket::isIdle);
  }

  @Override
  public byte[] state(Incarnation incarnation) {
    return server(incarnation).replica.peek(state -> States.encode(state, serial.codec));
  }

  private Server server(Incarnation incarnation) {
    return Objects.requireNonNull(servers.get(incarnation));
  }
}
