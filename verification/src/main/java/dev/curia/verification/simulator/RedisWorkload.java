package dev.curia.verification.simulator;

import dev.curia.redis.client.Administration;
import dev.curia.redis.client.Administration.Download;
import dev.curia.redis.client.Clients;
import dev.curia.redis.client.Passwords;
import dev.curia.redis.client.Scheduler;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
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
  private final Map<Life, Server> servers = new HashMap<>();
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
  public void open(Life life) throws IOException {
    RedisReplica replica = new RedisReplica(cluster, life, serial, smallestLimitBytes());
    Clients.Options options = new Clients.Options(Clients.MAX_CONNECTIONS, Passwords.NONE);
    Loop loop = new Loop(life);
    servers.put(
        life, new Server(replica, Clients.start(replica.machine, replica, loop, loop, options)));
  }

  RedisSocket connect(Life life) {
    Server server = server(life);
    RedisSession session = new RedisSession(server.replica, serial.reference);
    RedisSocket socket = new RedisSocket(server.replica, server.clients, session);
    sockets.add(socket);
    return socket;
  }

  @Override
  public void ended(Life life) {
    servers.remove(life);
  }

  @Override
  public boolean isIdle() {
    sockets.removeIf(RedisSocket::isClosed);
    return sockets.stream().allMatch(RedisSocket::isIdle);
  }

  @Override
  public byte[] state(Life life) {
    return server(life).replica.peek(state -> States.encode(state, serial.codec));
  }

  private Server server(Life life) {
    return Objects.requireNonNull(servers.get(life));
  }

  /** The process's loop. No client here administers the cluster. */
  private record Loop(Life life) implements Scheduler, Administration {
    @Override
    public void soon(Runnable task) {
      life.post(0, task);
    }

    @Override
    public long nowMillis() {
      return life.monotonicMicros() / 1_000;
    }

    @Override
    public Timer after(long millis, Runnable task) {
      boolean[] cancelled = {false};
      life.post(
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
