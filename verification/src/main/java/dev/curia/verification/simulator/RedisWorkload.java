package dev.curia.verification.simulator;

import dev.curia.redis.client.Administration;
import dev.curia.redis.client.Administration.Download;
import dev.curia.redis.client.Clients;
import dev.curia.redis.client.Passwords;
import dev.curia.redis.client.Scheduler;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.node.Node;
import dev.curia.replication.node.Program;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs the Redis server's connections and state machine in each process, without sockets. */
abstract class RedisWorkload implements Workload {
  private static final long MAX_BYTES = 1 << 28;

  final Cluster cluster;
  private final Map<Life, Server> servers = new HashMap<>();
  private final List<RedisSocket> sockets = new ArrayList<>();

  /** The whole state that each unit on all keys found, by the unit's nonce. */
  private final Map<Long, byte[]> states = new HashMap<>();

  private record Server(Node<Unit, Value, Outcome> node, Clients clients) {}

  RedisWorkload(Cluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void open(Life life) throws IOException {
    RedisMachine machine = new RedisMachine(MAX_BYTES);
    Node<Unit, Value, Outcome> node =
        life.open(
            new Program<>(
                new Compared(machine), Unit.CODEC, RedisMachine.VALUE_CODEC, Outcome.CODEC));
    Clients.Options options = new Clients.Options(MAX_BYTES, Passwords.NONE);
    Loop loop = new Loop(life);
    servers.put(life, new Server(node, Clients.start(machine, node, loop, loop, options)));
  }

  RedisSocket connect(Life life) {
    RedisSocket socket = new RedisSocket(life, server(life).clients);
    sockets.add(socket);
    return socket;
  }

  @Override
  public void ended(Life life) {
    servers.remove(life);
  }

  @Override
  public boolean isIdle() {
    return sockets.stream().allMatch(RedisSocket::isIdle);
  }

  @Override
  public byte[] state(Life life) {
    return server(life).node.peek(state -> States.encode(state, RedisMachine.VALUE_CODEC));
  }

  private Server server(Life life) {
    return Objects.requireNonNull(servers.get(life));
  }

  /** Compares the replicas along the way, since a later command could erase a difference. */
  private final class Compared implements StateMachine<Unit, Value, Outcome> {
    private final RedisMachine machine;

    Compared(RedisMachine machine) {
      this.machine = machine;
    }

    @Override
    public Keys keys(Unit unit) {
      return machine.keys(unit);
    }

    @Override
    public Outcome apply(Unit unit, State<Value> state) {
      if (keys(unit).isAll()) {
        byte[] here = States.encode(state, RedisMachine.VALUE_CODEC);
        if (!Arrays.equals(here, states.computeIfAbsent(state.nonce(), first -> here))) {
          throw new Violation("SameExecution", "a Redis command finds two different states");
        }
      }
      try {
        return machine.apply(unit, state);
      } catch (RuntimeException e) {
        throw new Violation("the Redis machine threw " + e, e);
      }
    }

    @Override
    public void restored(StateView<Value> state) {
      machine.restored(state);
    }
  }

  /** The process's loop. No client here administers the cluster. */
  private record Loop(Life life) implements Scheduler, Administration {
    @Override
    public void soon(Runnable task) {
      life.post(0, task);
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
