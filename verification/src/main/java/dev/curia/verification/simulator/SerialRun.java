package dev.curia.verification.simulator;

import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.store.Store;
import dev.curia.verification.redis.RespValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one serial run that all Redis replies must match. A unit takes its place when the first
 * replica runs it. That is between its requests and its replies, so the order respects real time,
 * and it is every replica's order for units that conflict. A read outside the order takes any place
 * between its start and its end.
 */
final class SerialRun {
  final RedisReference reference = new RedisReference();
  final Codec<Value> codec;

  /** Tells how far each unit gets, which a replica does only for a client that still waits. */
  private final RedisMachine pilot = new RedisMachine();

  private final Store<Value> pilotValues = new Store<>();
  private final List<Ticket> tickets = new ArrayList<>();
  private final Set<Window> windows = new LinkedHashSet<>();

  /** One submission of a unit. It has no session if it only reclaims expired keys. */
  static final class Ticket {
    final int number;
    private final RedisReplica proposer;
    private final @Nullable RedisSession session;

    private @Nullable Circumstances moment;
    private byte @Nullable [] stateBefore;
    private boolean refused;

    private Ticket(int number, RedisReplica proposer, @Nullable RedisSession session) {
      this.number = number;
      this.proposer = proposer;
      this.session = session;
    }

    /** The library has promised that the unit never runs. */
    void refuse() {
      refused = true;
      requireKept();
    }

    private void requireKept() {
      if (refused && moment != null) {
        throw new Violation("SerialReplies", "a unit that " + proposer + " refused runs");
      }
    }
  }

  /** What some keys have held since a read of them began. */
  static final class Window {
    final List<Store<Value>> states = new ArrayList<>();
    private final Keys keys;
    private final RedisReplica reader;

    private Window(Keys keys, RedisReplica reader) {
      this.keys = keys;
      this.reader = reader;
    }
  }

  SerialRun(Codec<Value> codec) {
    this.codec = codec;
  }

  Ticket submitted(RedisReplica proposer, @Nullable RedisSession session) {
    Ticket ticket = new Ticket(tickets.size(), proposer, session);
    tickets.add(ticket);
    return ticket;
  }

  /** A replica is about to run a unit, live or in replay. */
  void running(int number, Unit unit, State<Value> state) {
    Ticket ticket = tickets.get(number);
    Circumstances moment = Circumstances.of(state);
    if (ticket.moment == null) {
      ticket.moment = moment;
      ticket.requireKept();
      run(ticket, unit, moment);
    } else if (!ticket.moment.equals(moment)) {
      throw new Violation("SameExecution", "a unit runs at " + ticket.moment + " and " + moment);
    }
    // Comparing along the way finds a difference that a later command would erase.
    if (ticket.stateBefore != null
        && !Arrays.equals(ticket.stateBefore, States.encode(state, codec))) {
      throw new Violation("SameExecution", "a unit finds a state other than the serial run's");
    }
  }

  private void run(Ticket ticket, Unit unit, Circumstances moment) {
    Keys declared = pilot.keys(unit);
    if (declared.isAll()) {
      ticket.stateBefore = States.encode(moment.over(reference.values), codec);
    }
    Outcome outcome = pilot.apply(unit, moment.over(pilotValues));
    reference.begin(moment, declared);
    if (ticket.session == null) {
      reclaim();
    } else {
      List<RespValue> claimed = RedisSocket.parse(outcome.replies());
      if (claimed.isEmpty() && outcome.block() == null && outcome.stop() == Outcome.Stop.NONE) {
        throw new Violation("SerialReplies", "a unit stops before its first request");
      }
      ticket.session.run(claimed, outcome.block() != null);
      if (outcome.block() == null && outcome.consumedBytes() < unit.length()) {
        ticket.proposer.note("redis unit stopped early");
      }
      if (outcome.stop() != Outcome.Stop.NONE) {
        ticket.proposer.note(
            "redis unit stopped for " + outcome.stop().name().toLowerCase(Locale.ROOT));
      }
      if (!ticket.proposer.isAlive()) {
        ticket.proposer.note("redis unit outlives its proposer");
      }
    }
    windows.removeIf(window -> !window.reader.isAlive());
    windows.forEach(this::widen);
  }

  /** Any expired key or field may go at any time, so the serial run follows the server's choice. */
  private void reclaim() {
    List<Key> gone = new ArrayList<>();
    reference.values.scan(
        0,
        Integer.MAX_VALUE,
        (key, value) -> {
          Value left = pilotValues.get(key);
          if (left == null || left.bytes() < value.bytes()) {
            gone.add(key);
          }
        });
    reference.expire(gone);
  }

  Window open(Keys keys, RedisReplica reader) {
    Window window = new Window(keys, reader);
    widen(window);
    windows.add(window);
    return window;
  }

  void close(Window window) {
    windows.remove(window);
  }

  private void widen(Window window) {
    window.states.add(States.copy(reference.values, window.keys::mayRead, codec));
  }
}
