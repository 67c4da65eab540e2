package dev.curia.verification.simulator;

import com.google.protobuf.Message;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.EtcdMachine;
import dev.curia.etcd.machine.Outcome;
import dev.curia.etcd.proto.WatchEvent;
import dev.curia.etcd.service.Retention;
import dev.curia.etcd.service.Services;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.EntryCodec;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.model.Program;
import dev.curia.replication.node.Node;
import dev.curia.replication.server.LiveMachine;
import dev.curia.server.admin.Timings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The services of etcd's API in one process, without sockets. */
final class EtcdReplica {
  final Incarnation incarnation;
  private final Cluster cluster;
  private final EtcdMachine machine = new EtcdMachine();
  private final Node<Command, Entry, Outcome> node;
  private final Services services;
  private final Set<SimulatedCall<?, ?>> calls = new LinkedHashSet<>();

  /** The historian hears of the events of each revision whenever this replica runs it. */
  EtcdReplica(
      Cluster cluster, Incarnation incarnation, BiConsumer<Long, List<WatchEvent>> historian)
      throws IOException {
    this.cluster = cluster;
    this.incarnation = incarnation;
    node =
        incarnation.open(
            new Program<>(new Followed(historian), Command.CODEC, new EntryCodec(), Outcome.CODEC));
    ServerLoop loop = new ServerLoop(incarnation);
    var options =
        new Services.Options(
            0,
            false,
            List.of(),
            new Retention.Everything(),
            Runnable::run,
            new Random(cluster.dice.seed()));
    services = new Services(new Backend(node, machine, loop, Timings.NONE), loop, options);
  }

  byte[] state() {
    return node.peek(state ->
        new Encoder()
            .int64(machine.dataBytes())
            .bytes(States.encode(state, new EntryCodec()))
            .toBytes());
  }

  /** The process has ended. */
  void hangUp() {
    List.copyOf(calls)
        .forEach(call -> call.close(Code.UNAVAILABLE.because("the connection is lost")));
  }

  <Q extends Message, R extends Message> SimulatedCall<Q, R> call(
      Method<Q, R> method, Consumer<R> responses, Consumer<@Nullable EtcdException> ended) {
    SimulatedCall<Q, R> call = new SimulatedCall<>(method, responses, ended);
    calls.add(call);
    return call;
  }

  /** A call whose client is now and then slow to read. */
  final class SimulatedCall<Q extends Message, R extends Message> implements Call {
    private final Method<Q, R> method;
    private final Consumer<R> responses;
    private final Consumer<@Nullable EtcdException> ended;
    private @Nullable Handler<Q> handler;
    private boolean isStalled;
    boolean needsQuorum;

    private SimulatedCall(
        Method<Q, R> method, Consumer<R> responses, Consumer<@Nullable EtcdException> ended) {
      this.method = method;
      this.responses = responses;
      this.ended = ended;
    }

    void request(Q request) {
      incarnation.post(
          0,
          () -> {
            try {
              if (calls.contains(this)) {
                handler = handler == null ? services.open(method, this) : handler;
                handler.request(request);
              }
            } catch (EtcdException refusal) {
              fail(refusal);
            }
          });
    }

    private void close(@Nullable EtcdException failure) {
      if (calls.remove(this)) {
        incarnation.post(
            0, () -> Optional.ofNullable(handler).ifPresent(told -> told.closed(false)));
        ended.accept(failure);
      }
    }

    @Override
    @SuppressWarnings("unchecked")
    public void send(Message response) {
      if (!calls.contains(this)) {
        return;
      }
      responses.accept((R) response);
      if (!isStalled && method.shape() != Method.Shape.UNARY && cluster.dice.percent(30)) {
        isStalled = true;
        incarnation.post(
            cluster.dice.oneOf(1_000, 20_000, 200_000),
            () -> {
              isStalled = false;
              Optional.ofNullable(handler)
                  .filter(_ -> calls.contains(this))
                  .ifPresent(Handler::drained);
            });
      }
    }

    @Override
    public void end() {
      close(null);
    }

    @Override
    public void fail(EtcdException failure) {
      close(failure);
    }

    @Override
    public boolean isWritable() {
      return !isStalled;
    }

    @Override
    public void hold(long bytes) {}

    @Override
    public String token() {
      return "";
    }

    @Override
    public String certificateName() {
      return "";
    }

    @Override
    public boolean needsQuorum() {
      return needsQuorum;
    }
  }

  /**
   * The production machine, with the changes of each command noted before they can be compacted.
   */
  private final class Followed implements LiveMachine<Command, Entry, Outcome> {
    private final BiConsumer<Long, List<WatchEvent>> historian;

    Followed(BiConsumer<Long, List<WatchEvent>> historian) {
      this.historian = historian;
    }

    @Override
    public Outcome apply(Command command, State<Entry> state) {
      long next = machine.data().history().revision() + 1;
      Outcome outcome = machine.apply(command, state);
      List<WatchEvent> events = new ArrayList<>();
      machine
          .data()
          .history()
          .replay(
              next,
              change ->
                  events.add(
                      WatchEvent.newBuilder()
                          .setKv(change.toMessage(true))
                          .setType(
                              change.isDeletion() ? WatchEvent.Type.DELETE : WatchEvent.Type.PUT)
                          .build()));
      if (!events.isEmpty()) {
        historian.accept(next, events);
      }
      return outcome;
    }

    @Override
    public Keys keys(Command command) {
      return machine.keys(command);
    }

    @Override
    public String name() {
      return machine.name();
    }

    @Override
    public void restored(StateView<Entry> state) {
      machine.restored(state);
    }

    @Override
    public long dataBytes() {
      return machine.dataBytes();
    }
  }
}
