package dev.curia.redis.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.client.connection.Options;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Version;
import dev.curia.replication.server.Completion;
import dev.curia.replication.server.ReplicaLoop;
import dev.curia.replication.server.Room;
import dev.curia.replication.store.Access;
import dev.curia.replication.store.Meter;
import dev.curia.replication.store.Moment;
import dev.curia.replication.store.Store;
import dev.curia.server.port.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Two replicas that run units in order of arrival, on a clock that the test moves. */
final class FakeCluster implements Scheduler {
  private record Task(long dueMillis, long sequence, Runnable body) {}

  private record Submission(Node origin, Encoder bytes, Completion<Outcome> completion) {}

  final Node a;
  final Node b;
  final Set<String> unreachable = new HashSet<>();
  final FakeAdministration administration = new FakeAdministration(this);
  boolean serving = true;
  int orderedUnits;
  int unitsWithAllKeys;
  long lastWork;

  /** The bytes of every unit, with one character for each. */
  final List<String> log = new ArrayList<>();

  boolean keepsLog;

  long orderedBytes;
  int version = RedisMachine.VERSION;

  /** What a unit that does not say all keys may add. */
  long shareBytes = Room.NO_LIMIT;

  private final long limitBytes;
  private final long heapBytes;

  /** How much later than the clock the time may be. */
  long doubtMillis;

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(
          Comparator.comparingLong(Task::dueMillis).thenComparingLong(Task::sequence));
  private final Deque<Submission> submissions = new ArrayDeque<>();
  private long nowMillis = 1_700_000_000_000L;
  private long sequence;
  private boolean holding;

  FakeCluster() {
    this(Room.NO_LIMIT, Room.NO_LIMIT, Passwords.NONE);
  }

  FakeCluster(long limitBytes, long heapBytes, Passwords passwords) {
    this.limitBytes = limitBytes;
    this.heapBytes = heapBytes;
    var options = new Options(passwords);
    a = new Node("a", options);
    b = new Node("b", options);
    settle();
  }

  @Override
  public void soon(Runnable task) {
    after(0, task);
  }

  @Override
  public long nowMillis() {
    return nowMillis;
  }

  @Override
  public Timer after(long millis, Runnable body) {
    Task task = new Task(nowMillis + millis, sequence++, body);
    tasks.add(task);
    return () -> tasks.remove(task);
  }

  /** Runs all that is due. */
  void settle() {
    while (true) {
      if (!tasks.isEmpty() && tasks.peek().dueMillis <= nowMillis) {
        tasks.remove().body.run();
      } else if (!holding && !submissions.isEmpty()) {
        orderNext();
      } else {
        return;
      }
    }
  }

  /** Runs the oldest unit, and none of the tasks that it leaves. */
  void orderNext() {
    order(submissions.remove());
  }

  void advance(long millis) {
    long end = nowMillis + millis;
    while (nowMillis < end) {
      nowMillis = Math.min(end, tasks.isEmpty() ? end : tasks.peek().dueMillis);
      settle();
    }
  }

  /** Leaves units in flight until {@link #release} or {@link #fail}. */
  void hold() {
    holding = true;
  }

  void release() {
    holding = false;
    settle();
  }

  void fail(RuntimeException failure) {
    List<Submission> failed = List.copyOf(submissions);
    submissions.clear();
    failed.forEach(submission -> submission.completion.failed(failure));
    release();
  }

  /** Runs a stored unit, for which nobody waits. */
  void replay(String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex);
    order(new Submission(null, new Encoder().raw(bytes, 0, bytes.length), null));
  }

  private void order(Submission submission) {
    orderedBytes += submission.bytes.size();
    if (keepsLog) {
      log.add(new String(submission.bytes.toBytes(), ISO_8859_1));
    }

    long nonce = ++orderedUnits * 0x9E3779B97F4A7C15L;
    for (Node node : List.of(a, b)) {
      boolean wanted = node == submission.origin;
      Unit unit = Unit.CODEC.decode(new Decoder(submission.bytes.toBytes()));
      var state =
          new Access<>(
              node.store,
              node.machine.keys(unit),
              moment(),
              nonce,
              wanted,
              node.meter(node.machine.keys(unit)));
      unitsWithAllKeys += wanted && node.machine.keys(unit).isAll() ? 1 : 0;
      Outcome outcome = node.machine.apply(unit, state);
      if (wanted) {
        lastWork = outcome.work();
        soon(() -> submission.completion.succeeded(outcome));
      }
    }
  }

  final class Node implements ReplicaLoop<Unit, Value, Outcome> {
    final RedisMachine machine;
    final Clients clients;

    /** A sign of work: each scan gives one. */
    int pulses;

    private final String name;
    private Store<Value> store = new Store<>();

    private Node(String name, Options options) {
      this.name = name;
      machine = new RedisMachine();
      clients = Clients.start(machine, this, FakeCluster.this, administration, options);
    }

    private Meter meter(Keys keys) {
      long free = Math.max(0, limitBytes - limitBytes / 64 - machine.dataBytes());
      boolean exact = keys.isAll() || free < shareBytes;
      long reserve = Math.max(0, limitBytes - machine.dataBytes()) - free;
      Room room =
          new Room(limitBytes, heapBytes, exact ? free : shareBytes, exact ? reserve : 0, exact);
      return new Meter() {
        @Override
        public Room room() {
          return room;
        }

        @Override
        public void pulse() {
          pulses++;
        }
      };
    }

    FakeClient connect() {
      return new FakeClient(FakeCluster.this, clients);
    }

    /** The stored form of every value. */
    Map<Key, String> dump() {
      Map<Key, String> dump = new TreeMap<>();
      store.scan(
          0,
          Integer.MAX_VALUE,
          (key, value) -> {
            Encoder out = new Encoder();
            RedisMachine.VALUE_CODEC.encode(value, out);
            dump.put(key, HexFormat.of().formatHex(out.toBytes()));
          });
      return dump;
    }

    void installSnapshotOf(Node source) {
      install(source.dump());
    }

    void install(Map<Key, String> dump) {
      store = new Store<>();
      dump.forEach((key, hex) ->
          store.put(
              key, RedisMachine.VALUE_CODEC.decode(new Decoder(HexFormat.of().parseHex(hex)))));
      machine.restored(view(Keys.all()));
      settle();
    }

    private StateView<Value> view(Keys keys) {
      return new Access<>(store, keys, moment(), 0, true, meter(keys));
    }

    @Override
    public void submit(Unit unit, Completion<Outcome> completion) {
      Encoder out = new Encoder();
      Unit.CODEC.encode(unit, out);
      submissions.add(new Submission(this, out, completion));
    }

    @Override
    public <T> void read(Keys keys, Function<StateView<Value>, T> query, Completion<T> completion) {
      soon(() -> completion.succeeded(query.apply(view(keys))));
    }

    @Override
    public <T> T peek(Function<StateView<Value>, T> query) {
      return query.apply(view(Keys.all()));
    }

    @Override
    public <T> void readLocal(Function<StateView<Value>, T> query, Completion<T> completion) {
      soon(() -> completion.succeeded(peek(query)));
    }

    @Override
    public boolean serving() {
      return serving;
    }

    @Override
    public Status status() {
      List<Status.Member> members = new ArrayList<>();
      for (String member : List.of("a", "b")) {
        boolean reachable = !unreachable.contains(member);
        members.add(
            new Status.Member(
                member,
                member + ":7000",
                true,
                reachable,
                90,
                true,
                member + ":6379",
                0,
                Status.Figures.NONE,
                Version.FIRST));
      }
      return new Status(
          name,
          1,
          0,
          serving,
          members,
          new Status.Decisions(4, 3, 2, 1),
          store.size(),
          2,
          false,
          serving ? "" : "no quorum",
          new Version(version, version),
          "",
          false,
          new Status.Memory(machine.dataBytes(), limitBytes, heapBytes, false),
          0,
          0,
          false);
    }
  }

  private Moment moment() {
    return new Moment(nowMillis * 1000, nowMillis * 1000 + doubtMillis * 1000, 1);
  }
}
