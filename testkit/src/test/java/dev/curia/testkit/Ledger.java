package dev.curia.testkit;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.Range;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import java.time.Duration;

/** Numbers under names, with a command for each feature of the library. */
final class Ledger implements StateMachine<Ledger.Order, Long, Long> {
  sealed interface Order {}

  record Add(String name, long delta) implements Order {}

  record Move(String from, String to) implements Order {}

  /** Sets a timer that adds one, and then throws if told to. */
  record Later(String name, long atMicros, boolean fails) implements Order {}

  record Cancel(String name) implements Order {}

  record Fail(String why) implements Order {}

  record Drain(String prefix) implements Order {}

  /** Scans more than it declares. */
  record Pry(String prefix) implements Order {}

  /** Only fills the log. */
  record Pad(String text) implements Order {}

  static Replica.Builder<Order, Long, Long> builder() {
    return Replica.builder(new Ledger()).codecs(Order.class, Long.class, Long.class);
  }

  static long get(Replica<Order, Long, Long> replica, String name) {
    return replica.read(name, state -> state.getOrDefault(name, 0L)).join();
  }

  /** Makes the replicas cut their logs, so that one that is down will need a snapshot. */
  static void outgrowTheLog(TestCluster<Order, Long, Long> cluster, String at) {
    for (int i = 0; i < 40; i++) {
      cluster.replica(at).submit(new Pad("x".repeat(50_000))).join();
      cluster.advance(Duration.ofMillis(300));
    }
  }

  @Override
  public Keys keys(Order order) {
    return switch (order) {
      case Add add -> Keys.writing(add.name());
      case Move move -> Keys.writing(move.from(), move.to());
      case Later later -> Keys.writing(later.name());
      case Cancel cancel -> Keys.writing(cancel.name());
      case Drain drain -> Keys.writing(Range.prefix(drain.prefix()));
      default -> Keys.none();
    };
  }

  @Override
  public Long apply(Order order, State<Long> state) {
    return switch (order) {
      case Add add -> add(state, add.name(), add.delta());
      case Move move -> {
        add(state, move.from(), -1);
        yield add(state, move.to(), 1);
      }
      case Later later -> {
        state.schedule(later.name(), later.atMicros(), new Add(later.name(), 1));
        if (later.fails()) {
          throw new IllegalStateException("as ordered");
        }
        yield 0L;
      }
      case Cancel cancel -> state.cancel(cancel.name()) ? 1L : 0L;
      case Fail fail -> throw new ArithmeticException(fail.why());
      case Drain drain -> {
        long[] sum = {0};
        state.forEach(Range.prefix(drain.prefix()), (key, value) -> sum[0] += state.remove(key));
        yield sum[0];
      }
      case Pry pry -> (long) state.scan(Range.prefix(pry.prefix()), 1).entries().size();
      case Pad _ -> 0L;
    };
  }

  private static long add(State<Long> state, String name, long delta) {
    long sum = state.getOrDefault(name, 0L) + delta;
    state.put(name, sum);
    return sum;
  }
}
