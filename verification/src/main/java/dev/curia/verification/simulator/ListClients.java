package dev.curia.verification.simulator;

import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.node.Node;
import dev.curia.replication.requests.Request;
import dev.curia.replication.server.Completion;
import dev.curia.testkit.world.Dice;
import dev.curia.verification.history.History;
import dev.curia.verification.history.Outcome;
import dev.curia.verification.history.Step;
import dev.curia.verification.history.Transaction;
import dev.curia.verification.simulator.ListMachine.Order;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Clients of the {@link ListMachine}, whose history must be strictly serializable. */
final class ListClients implements Workload {
  private static final int RETRY_MICROS = 20_000;

  private final Cluster cluster;
  private final Dice dice;
  private final ListMachine machine = new ListMachine();
  private final History history = new History();
  private final Map<Incarnation, Node<Order, List<Long>, List<List<Long>>>> nodes = new HashMap<>();
  private final List<Call> waiting = new ArrayList<>();
  private final Queue<String> idleSessions = new ArrayDeque<>();

  private final int keys;
  private final int readPercent;
  private final int sessionPercent;
  private final int sequelPercent;
  private final int backupPercent;
  private long numbers;

  /** The orders that each machine's latest process has run. */
  private final Map<Machine, Set<Long>> run = new HashMap<>();

  /** The share of orders that need version 2 of the machine. */
  int newerPercent;

  /** The size of an occasional large order. */
  int largeBytes;

  /** Null if the replicas have none. */
  @Nullable Listeners listeners;

  /** One transaction or read, through all its attempts. */
  final class Call {
    private final Order order;
    private final long start = history.now();
    private @Nullable String session;
    private @Nullable Incarnation server;
    private @Nullable Outcome outcome;
    private List<List<Long>> lists = List.of();
    private boolean hasSequel;

    private Call(int reads, int appends, boolean fails) {
      this(reads, appends, fails, 1, 0);
    }

    private Call(int reads, int appends, boolean fails, int version, int padding) {
      order = new Order(++numbers, reads, appends, fails, version, padding);
      waiting.add(this);
    }

    /** Null until it has one. */
    @Nullable Outcome outcome() {
      return outcome;
    }

    /** What it read. */
    List<List<Long>> lists() {
      return lists;
    }
  }

  ListClients(Cluster cluster, boolean takesBackups) {
    this.cluster = cluster;
    this.dice = cluster.dice;
    keys = dice.oneOf(1, 2, 2, 3, ListMachine.KEYS.size());
    readPercent = dice.oneOf(0, 20, 40);
    sessionPercent = dice.oneOf(0, 0, 30);
    sequelPercent = dice.oneOf(0, 30, 60);
    backupPercent = takesBackups ? dice.oneOf(0, 0, 10) : 0;
  }

  @Override
  public void open(Incarnation incarnation) throws IOException {
    Set<Long> here = new HashSet<>();
    Set<Long> before = run.put(incarnation.machine, here);
    Set<Long> saved = incarnation.machine.stoppedCleanly && before != null ? before : Set.of();
    here.addAll(saved);
    Consumer<Order> onRun =
        order -> {
          here.add(order.number());
          if (saved.contains(order.number()) && !incarnation.machine.tampered) {
            throw new Violation("CleanStop", incarnation.machine + " runs " + order + " again");
          }
        };
    nodes.put(
        incarnation,
        incarnation.open(
            machine.program(incarnation.machine.release, onRun),
            listeners == null ? null : listeners.of(incarnation)));
  }

  @Override
  public void request(Incarnation incarnation) {
    if (dice.percent(readPercent)) {
      thenMaybeMore(
          keys > 1 && dice.percent(30)
              ? readSeveral(incarnation, 3 << dice.below(keys - 1))
              : read(incarnation, dice.below(keys)));
    } else if (dice.percent(backupPercent)) {
      backUp(incarnation);
    } else {
      Call call =
          new Call(
              someKeys(20),
              someKeys(85),
              dice.percent(3),
              dice.percent(newerPercent) ? 2 : 1,
              largeBytes > 0 && dice.percent(2) ? largeBytes : 0);
      if (dice.percent(sessionPercent)) {
        call.session = idleSessions.isEmpty() ? "s" + call.order.number() : idleSessions.remove();
      }
      send(thenMaybeMore(call), incarnation);
    }
  }

  private int someKeys(int percentWithAny) {
    int bits = 0;
    while (dice.percent(bits == 0 ? percentWithAny : 30)) {
      bits |= 1 << dice.below(keys);
    }
    return bits;
  }

  /** A request made right after a reply, at another replica, is what exposes stale answers. */
  private Call thenMaybeMore(Call call) {
    call.hasSequel = dice.percent(sequelPercent);
    return call;
  }

  /** Reads and appends, with a bit for each key. */
  Call submit(Incarnation incarnation, int reads, int appends) {
    return submit(incarnation, reads, appends, 0);
  }

  /** Likewise, with so many more bytes. */
  Call submit(Incarnation incarnation, int reads, int appends, int padding) {
    Call call = new Call(reads, appends, false, 1, padding);
    send(call, incarnation);
    return call;
  }

  /** Reads one key by a quorum read. */
  Call read(Incarnation incarnation, int key) {
    Call call = new Call(1 << key, 0, false);
    Key name = ListMachine.KEYS.get(key);
    ask(
        call,
        incarnation,
        answer ->
            node(incarnation).read(name, state -> List.of(ListMachine.read(state, name)), answer));
    return call;
  }

  /** Reads the keys of these bits as they all were at one moment. */
  Call readSeveral(Incarnation incarnation, int bits) {
    Call call = new Call(bits, 0, false);
    List<Key> names = ListMachine.keysOf(bits);
    cluster.note(incarnation.machine, "read of several keys");
    ask(
        call,
        incarnation,
        answer ->
            node(incarnation)
                .read(
                    Keys.reading(names.toArray(Key[]::new)),
                    state -> names.stream().map(name -> ListMachine.read(state, name)).toList(),
                    answer));
    return call;
  }

  /** A backup, once restored, must pass for a read of every key. */
  private void backUp(Incarnation incarnation) {
    ask(
        new Call((1 << keys) - 1, 0, false),
        incarnation,
        answer ->
            node(incarnation)
                .backUp(
                    Completions.of(
                        file -> {
                          cluster.note(incarnation.machine, "backup");
                          answer.succeeded(Restores.lists(file, machine, keys));
                        },
                        answer::failed)));
  }

  private void send(Call call, Incarnation incarnation) {
    if (call.session == null) {
      ask(call, incarnation, answer -> node(incarnation).submit(call.order, answer));
    } else {
      Request request =
          Request.inSession(
              machine.program(Release.CURRENT, order -> {}),
              call.session,
              call.order.number(),
              call.order);
      ask(call, incarnation, answer -> node(incarnation).submit(request, answer));
    }
  }

  private void ask(Call call, Incarnation incarnation, Consumer<Completion<List<List<Long>>>> how) {
    call.server = incarnation;
    Completion<List<List<Long>>> answer =
        Completions.of(
            lists -> {
              call.lists = lists;
              finish(call, Outcome.OK);
            },
            failure -> failed(call, failure));
    incarnation.post(0, () -> how.accept(answer));
  }

  private void failed(Call call, RuntimeException failure) {
    switch (failure) {
      case CommandFailedException _ when call.order.fails() -> finish(call, Outcome.FAILED);
      case UnknownOutcomeException _ -> {
        cluster.note(Objects.requireNonNull(call.server).machine, "unknown outcome");
        retryOrFinish(call, Outcome.UNKNOWN);
      }
      case UnavailableException _ -> {
        cluster.note(Objects.requireNonNull(call.server).machine, "refusal");
        retryOrFinish(call, Outcome.FAILED);
      }
      default -> throw new Violation(call.order + " failed with " + failure, failure);
    }
  }

  private void retryOrFinish(Call call, Outcome outcome) {
    call.server = null;
    if (call.session == null) {
      finish(call, outcome);
    } else {
      cluster.timeline.after(dice.below(RETRY_MICROS), () -> retry(call));
    }
  }

  private void retry(Call call) {
    List<Incarnation> incarnations = cluster.incarnations();
    if (incarnations.isEmpty()) {
      cluster.timeline.after(RETRY_MICROS, () -> retry(call));
    } else {
      Incarnation incarnation = dice.oneOf(incarnations);
      cluster.note(incarnation.machine, "session retry");
      send(call, incarnation);
    }
  }

  private void finish(Call call, Outcome outcome) {
    waiting.remove(call);
    call.outcome = outcome;
    List<Step> steps = new ArrayList<>();
    List<Key> read = ListMachine.keysOf(call.order.reads());
    for (int i = 0; i < call.lists.size(); i++) {
      steps.add(new Step.Read(read.get(i).toString(), call.lists.get(i)));
    }
    for (Key key : ListMachine.keysOf(call.order.appends())) {
      steps.add(new Step.Append(key.toString(), call.order.number()));
    }
    history.add(
        new Transaction("#" + call.order.number(), call.start, history.now(), outcome, steps));
    if (call.session != null) {
      idleSessions.add(call.session);
    }
    if (call.hasSequel && outcome == Outcome.OK && !cluster.incarnations().isEmpty()) {
      request(dice.oneOf(cluster.incarnations()));
    }
  }

  /** Changes a value behind the library's back, as a caller may that keeps what it has read. */
  void corrupt(Incarnation incarnation) {
    node(incarnation)
        .peek(view ->
            Objects.requireNonNull(((State<List<Long>>) view).edit(ListMachine.KEYS.get(0)))
                .add(-1L));
  }

  @Override
  public void ended(Incarnation incarnation) {
    nodes.remove(incarnation);
    for (Call call : List.copyOf(waiting)) {
      if (incarnation.equals(call.server)) {
        retryOrFinish(call, Outcome.UNKNOWN);
      }
    }
  }

  @Override
  public boolean isIdle() {
    return waiting.isEmpty();
  }

  @Override
  public byte[] state(Incarnation incarnation) {
    return node(incarnation).peek(state -> States.encode(state, ListMachine.LIST));
  }

  @Override
  public void conclude(List<Incarnation> incarnations) {
    Call last = new Call((1 << keys) - 1, 1, false);
    last.session = "last";
    send(last, dice.oneOf(incarnations));
    read(dice.oneOf(incarnations), dice.below(keys));
  }

  @Override
  public void check() {
    history
        .check()
        .ifPresent(anomaly -> {
          throw new Violation("StrictSerializability", anomaly.toString());
        });
  }

  private Node<Order, List<Long>, List<List<Long>>> node(Incarnation incarnation) {
    return Objects.requireNonNull(nodes.get(incarnation));
  }
}
