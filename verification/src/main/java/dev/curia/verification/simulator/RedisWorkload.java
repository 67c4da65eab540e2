package dev.curia.verification.simulator;

import dev.curia.redis.client.Clients;
import dev.curia.redis.client.connection.Options;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.server.Completion;
import dev.curia.server.admin.Administration;
import dev.curia.server.admin.Administration.Download;
import dev.curia.server.port.Scheduler;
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
    Loop loop = new Loop(incarnation);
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

  /** The process's loop. No client here administers the cluster. */
  private record Loop(Incarnation incarnation) implements Scheduler, Administration {
    @Override
    public void soon(Runnable task) {
      incarnation.post(0, task);
    }

    @Override
    public long nowMillis() {
      return incarnation.monotonicMicros() / 1_000;
    }

    @Override
    public Timer after(long millis, Runnable task) {
      boolean[] cancelled = {false};
      incarnation.post(
          millis * 1_000,
          () -> {
            if (!cancelled[0]) {
              task.run();
            }
          });
      return () -> cancelled[0] = true;
    }

    @Override
    public void addMember(String name, String address, Completion<Status> completion) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void removeMember(String name, Completion<Status> completion) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void backup(Completion<Download> completion) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void verify(Completion<Verification> completion) {
      throw new UnsupportedOperationException();
    }
  }
}
