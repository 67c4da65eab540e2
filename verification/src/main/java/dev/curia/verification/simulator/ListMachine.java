package dev.curia.verification.simulator;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.model.Program;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Keeps a list of numbers under each key. All replicas of a run share one instance, which checks
 * that a command finds the same state and time wherever and whenever it runs.
 */
final class ListMachine {
  static final List<Key> KEYS = IntStream.range(0, 8).mapToObj(key -> Key.of("k" + key)).toList();

  static final Codec<List<Long>> LIST =
      Codec.of((list, out) -> encode(list, out, out::varint), in -> decode(in, in::varint));

  /** Some lists are stored long enough to be copied in pieces, and to stay objects when edited. */
  private static final Codec<List<Long>> STORED =
      Codec.of(
          (list, out) -> LIST.encode(list, out.bytes(new byte[list.get(0) % 16 == 1 ? 1_100 : 0])),
          in -> {
            in.skip(in.count());
            return LIST.decode(in);
          });

  private static final Codec<List<List<Long>>> LISTS =
      Codec.of(
          (lists, out) -> encode(lists, out, list -> LIST.encode(list, out)),
          in -> decode(in, () -> LIST.decode(in)));

  private static final Codec<Order> ORDER =
      Codec.of(
          (order, out) ->
              out.varint(order.number)
                  .int8(order.reads)
                  .int8(order.appends)
                  .bool(order.fails)
                  .int8(order.version)
                  .bytes(new byte[order.padding]),
          in ->
              new Order(
                  in.varint(), in.int8(), in.int8(), in.bool(), in.int8(), in.bytes().length));

  private final Map<Long, List<Object>> circumstances = new HashMap<>();

  /**
   * Returns the lists of some keys, and then appends its number to those of others.
   *
   * @param reads a bit for each key
   * @param appends likewise
   * @param fails whether it throws at the end, so that its appends must be undone
   * @param version the first version of the machine that knows it
   * @param padding bytes that only make it large
   */
  record Order(long number, int reads, int appends, boolean fails, int version, int padding) {}

  /** The program of one process, which tells of each order that it runs. */
  Program<Order, List<Long>, List<List<Long>>> program(Release release, Consumer<Order> onRun) {
    StateMachine<Order, List<Long>, List<List<Long>>> machine =
        new StateMachine<>() {
          @Override
          public Keys keys(Order order) {
            return keysOf(order);
          }

          @Override
          public List<List<Long>> apply(Order order, State<List<Long>> state) {
            if (order.version > state.version() || state.version() > version()) {
              throw new Violation(
                  "Versions",
                  "%s runs at version %d on %s".formatted(order, state.version(), release));
            }
            onRun.accept(order);
            return run(order, state);
          }

          @Override
          public int version() {
            return release.version.machine();
          }

          @Override
          public int versionOf(Order order) {
            return order.version;
          }
        };
    return new Program<>(machine, ORDER, STORED, LISTS);
  }

  static List<Key> keysOf(int bits) {
    List<Key> keys = new ArrayList<>(2);
    for (int rest = bits; rest != 0; rest &= rest - 1) {
      keys.add(KEYS.get(Integer.numberOfTrailingZeros(rest)));
    }
    return keys;
  }

  static List<Long> read(StateView<List<Long>> state, Key key) {
    List<Long> list = state.get(key);
    return list == null ? new ArrayList<>() : new ArrayList<>(list);
  }

  private static Keys keysOf(Order order) {
    return Keys.reading(keysOf(order.reads).toArray(Key[]::new))
        .and(Keys.writing(keysOf(order.appends).toArray(Key[]::new)));
  }

  private List<List<Long>> run(Order order, State<List<Long>> state) {
    requireSameAsElsewhere(order, state);
    List<List<Long>> result = new ArrayList<>();
    keysOf(order.reads).forEach(key -> result.add(read(state, key)));
    for (Key key : keysOf(order.appends)) {
      // Both ways to change a value must leave a checkpoint in progress as it was.
      List<Long> list = order.fails || order.number % 2 == 0 ? null : state.edit(key);
      if (list == null) {
        list = read(state, key);
        state.put(key, list);
      }
      list.add(order.number);
    }
    if (order.fails) {
      // The undoing must get back past more than one change of a key.
      keysOf(order.appends).forEach(state::remove);
      throw new IllegalArgumentException("as ordered");
    }
    return result;
  }

  private void requireSameAsElsewhere(Order order, State<List<Long>> state) {
    List<Object> here =
        new ArrayList<>(
            List.of(state.nowMicros(), state.latestMicros(), state.version(), state.nonce()));
    keysOf(order.reads | order.appends).forEach(key -> here.add(read(state, key)));
    List<Object> elsewhere = circumstances.putIfAbsent(order.number, here);
    if (elsewhere != null && !elsewhere.equals(here)) {
      throw new Violation(
          "SameExecution", "%s ran on %s and also on %s".formatted(order, elsewhere, here));
    }
  }

  private static <T> void encode(List<T> list, Encoder out, Consumer<T> element) {
    out.varint(list.size());
    list.forEach(element);
  }

  private static <T> List<T> decode(Decoder in, Supplier<T> element) {
    List<T> list = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      list.add(element.get());
    }
    return list;
  }
}
