package dev.curia.verification.simulator;

import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.model.Program;
import dev.curia.replication.node.Node;
import dev.curia.replication.server.Completion;
import dev.curia.replication.server.Controls;
import dev.curia.replication.server.LiveMachine;
import dev.curia.replication.server.ReplicaLoop;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stands between one process's Redis server and its node, and tells the serial run what passes. */
final class RedisReplica implements ReplicaLoop<Unit, Value, Outcome> {
  final Incarnation incarnation;
  final RedisMachine machine;
  private final Cluster cluster;
  private final long smallestLimitBytes;
  private final SerialRun serial;
  private final Node<Numbered, Value, Outcome> node;

  /** Each connection has one completion, which it first uses while it takes its client's bytes. */
  private final Map<Completion<?>, RedisSession> sessions = new HashMap<>();

  private @Nullable RedisSession receiving;
  private long lastFullMicros = -1;

  /** A unit with its ticket's number, by which it is known even when its proposer has died. */
  private record Numbered(int number, Unit unit) {
    static final Codec<Numbered> CODEC =
        Codec.of(
            (numbered, out) -> Unit.CODEC.encode(numbered.unit, out.varint(numbered.number)),
            in -> new Numbered((int) in.varint(), Unit.CODEC.decode(in)));
  }

  RedisReplica(Cluster cluster, Incarnation incarnation, SerialRun serial, long smallestLimitBytes)
      throws IOException {
    this.cluster = cluster;
    this.incarnation = incarnation;
    this.serial = serial;
    machine = new RedisMachine();
    this.smallestLimitBytes = smallestLimitBytes;
    node =
        incarnation.open(
            new Program<>(new Followed(), Numbered.CODEC, serial.codec, Outcome.CODEC));
  }

  /** Runs the step in which a connection takes its client's bytes. */
  void receive(RedisSession session, Runnable step) {
    receiving = session;
    step.run();
    receiving = null;
  }

  private @Nullable RedisSession sessionOf(Completion<?> completion) {
    return sessions.computeIfAbsent(completion, first -> receiving);
  }

  @Override
  public void submit(Unit unit, Completion<Outcome> completion) {
    RedisSession session = sessionOf(completion);
    SerialRun.Ticket ticket = serial.submitted(this, session);
    node.submit(
        new Numbered(ticket.number, unit),
        Completions.of(
            completion::succeeded,
            failure -> {
              if (failure instanceof UnavailableException) {
                ticket.refuse();
              } else if (session != null) {
                session.lostOutcome();
              }
              completion.failed(failure);
            }));
  }

  @Override
  public <T> void read(Keys keys, Function<StateView<Value>, T> query, Completion<T> completion) {
    RedisSession session = Objects.requireNonNull(sessionOf(completion));
    SerialRun.Window window = serial.open(keys, this);
    node.read(
        keys,
        view -> {
          T result = query.apply(view);
          Outcome outcome = (Outcome) result;
          session.read(
              Circumstances.of(view),
              window.states,
              RedisSocket.parse(outcome.replies()),
              outcome.block());
          return result;
        },
        Completions.of(
            result -> {
              serial.close(window);
              completion.succeeded(result);
            },
            failure -> {
              serial.close(window);
              if (!(failure instanceof UnavailableException)) {
                throw failure;
              }
              completion.failed(failure);
            }));
  }

  @Override
  public <T> T peek(Function<StateView<Value>, T> query) {
    return node.peek(query);
  }

  @Override
  public <T> void readLocal(Function<StateView<Value>, T> query, Completion<T> completion) {
    node.readLocal(query, completion);
  }

  @Override
  public boolean serving() {
    return node.serving();
  }

  @Override
  public Status status() {
    return node.status();
  }

  private boolean isFull() {
    return machine.dataBytes() > smallestLimitBytes;
  }

  boolean wasFullSince(long micros) {
    return isFull() || lastFullMicros >= micros;
  }

  Circumstances moment() {
    return peek(Circumstances::of);
  }

  long nowMicros() {
    return cluster.timeline.nowMicros();
  }

  boolean isAlive() {
    return incarnation.isAlive();
  }

  void note(String what) {
    cluster.note(incarnation.machine, what);
  }

  @Override
  public String toString() {
    return incarnation.machine.name;
  }

  private final class Followed implements LiveMachine<Numbered, Value, Outcome> {
    @Override
    public Keys keys(Numbered numbered) {
      return machine.keys(numbered.unit);
    }

    @Override
    public Outcome apply(Numbered numbered, State<Value> state) {
      beforeChange();
      try {
        serial.running(numbered.number, numbered.unit, state);
        long before = machine.dataBytes();
        Outcome outcome = machine.apply(numbered.unit, state);
        long limit = Controls.of(state).room().limitBytes();
        if (machine.dataBytes() > Math.max(before, limit)) {
          throw new Violation(
              "MemoryLimit", RedisReplica.this + " holds " + machine.dataBytes() + " of " + limit);
        }
        return outcome;
      } catch (RuntimeException e) {
        throw new Violation("the Redis machine threw " + e, e);
      }
    }

    @Override
    public int version() {
      return machine.version();
    }

    @Override
    public int versionOf(Numbered numbered) {
      return machine.versionOf(numbered.unit);
    }

    @Override
    public long dataBytes() {
      return machine.dataBytes();
    }

    @Override
    public void restored(StateView<Value> state) {
      beforeChange();
      machine.restored(state);
    }

    private void beforeChange() {
      if (isFull()) {
        lastFullMicros = nowMicros();
      }
    }
  }
}
