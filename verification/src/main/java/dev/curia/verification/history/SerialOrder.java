package dev.curia.verification.history;

import dev.curia.verification.history.Anomaly.Kind;
import dev.curia.verification.history.History.Access;
import dev.curia.verification.history.History.Entry;
import dev.curia.verification.history.History.Register;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Looks for one order of the transactions that explains every read and respects real time.
 *
 * <p>A history passes only when that order has been found and replayed, so a dependency missing
 * from the graph could raise a false alarm but could not hide a wrong read.
 */
final class SerialOrder {
  /**
   * Two nodes that put the readers of a key's longest list before the appends that no read saw. A
   * transaction that did both lies between the two.
   */
  private record Horizon(int afterReaders, int beforeWriters, Set<Integer> unseenWriters) {}

  private final List<Entry> entries;
  private final Collection<Register> registers;
  private final boolean[] ran;
  private final Graph graph;
  private final Map<Register, Horizon> horizons = new HashMap<>();

  SerialOrder(List<Entry> entries, Collection<Register> registers) {
    this.entries = entries;
    this.registers = registers;
    this.ran = new boolean[entries.size()];
    this.graph = new Graph(entries.size());
  }

  /** Returns null if there is such an order. */
  @Nullable Anomaly find() {
    for (Entry entry : entries) {
      ran[entry.index()] = entry.outcome() == Outcome.OK;
    }
    for (Register register : registers) {
      Anomaly anomaly = traceValues(register);
      if (anomaly != null) {
        return anomaly;
      }
    }
    registers.forEach(this::orderAppends);
    entries.forEach(this::orderReads);
    orderByRealTime();
    int[] order = graph.topologicalOrder();
    return order.length == graph.size() ? replay(order) : describe(graph.cycle());
  }

  /** Finds the writer of each value that was read. That settles some unknown outcomes. */
  private @Nullable Anomaly traceValues(Register register) {
    Set<Long> seen = new HashSet<>();
    for (Long value : register.longestRead) {
      Entry writer = register.writers.get(value);
      if (writer == null) {
        return new Anomaly(Kind.UNWRITTEN_VALUE, register.key + " holds " + value);
      }
      if (writer.outcome() == Outcome.FAILED) {
        return new Anomaly(Kind.ABORTED_READ, register.key + " holds " + value + " of " + writer);
      }
      if (!seen.add(value)) {
        return new Anomaly(Kind.DUPLICATE, register.key + " repeats " + value + " of " + writer);
      }
      ran[writer.index()] = true;
    }
    return null;
  }

  private void orderAppends(Register register) {
    for (int position = 1; position < register.longestRead.size(); position++) {
      graph.order(writer(register, position - 1), writer(register, position));
    }
    Set<Long> seen = new HashSet<>(register.longestRead);
    Set<Integer> unseenWriters = new HashSet<>();
    register.writers.forEach((value, writer) -> {
      if (ran[writer.index()] && !seen.contains(value)) {
        unseenWriters.add(writer.index());
      }
    });
    var horizon = new Horizon(graph.addNode(), graph.addNode(), unseenWriters);
    horizons.put(register, horizon);
    graph.order(horizon.afterReaders, horizon.beforeWriters);
    for (int writer : unseenWriters) {
      if (readsAll(entries.get(writer), register)) {
        graph.order(horizon.afterReaders, writer);
        graph.order(writer, horizon.beforeWriters);
      } else {
        graph.order(horizon.beforeWriters, writer);
      }
    }
  }

  private void orderReads(Entry reader) {
    for (Access access : reader.accesses()) {
      if (access.appends()) {
        continue;
      }
      Register register = access.register();
      int length = (int) access.operand();
      if (length > 0) {
        graph.order(writer(register, length - 1), reader.index());
      }
      if (length < register.longestRead.size()) {
        graph.order(reader.index(), writer(register, length));
      } else {
        Horizon horizon = Objects.requireNonNull(horizons.get(register));
        if (!horizon.unseenWriters.contains(reader.index())) {
          graph.order(reader.index(), horizon.afterReaders);
        }
      }
    }
  }

  private static boolean readsAll(Entry entry, Register register) {
    return entry.accesses().contains(new Access(register, false, register.longestRead.size()));
  }

  /** Links a chain of the moments of acknowledgement, in place of an edge for each pair. */
  private void orderByRealTime() {
    List<Entry> acknowledged = new ArrayList<>(entries);
    acknowledged.removeIf(entry -> entry.outcome() != Outcome.OK);
    acknowledged.sort((a, b) -> Long.compare(a.end(), b.end()));
    int firstMoment = graph.size();
    for (Entry entry : acknowledged) {
      int moment = graph.addNode();
      graph.order(entry.index(), moment);
      graph.order(Math.max(firstMoment, moment - 1), moment);
    }
    for (Entry entry : entries) {
      int earlier = countEndedBefore(acknowledged, entry.start());
      if (earlier > 0) {
        graph.order(firstMoment + earlier - 1, entry.index());
      }
    }
  }

  private static int countEndedBefore(List<Entry> byEnd, long time) {
    int low = 0;
    int high = byEnd.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (byEnd.get(middle).end() < time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private @Nullable Anomaly replay(int[] order) {
    Map<Register, Integer> lengths = new HashMap<>();
    for (int node : order) {
      if (node >= entries.size() || !ran[node]) {
        continue;
      }
      for (Access access : entries.get(node).accesses()) {
        List<Long> list = access.register().longestRead;
        int length = lengths.getOrDefault(access.register(), 0);
        boolean fits =
            access.appends()
                ? length >= list.size() || list.get(length) == access.operand()
                : length == access.operand();
        if (!fits) {
          return new Anomaly(
              Kind.NOT_ATOMIC, "no place for " + access + " in " + entries.get(node));
        }
        if (access.appends()) {
          lengths.put(access.register(), length + 1);
        }
      }
    }
    return null;
  }

  private Anomaly describe(int[] cycle) {
    return new Anomaly(
        Kind.CYCLE,
        Arrays.stream(cycle)
            .filter(node -> node < entries.size())
            .mapToObj(node -> "\n  " + entries.get(node))
            .collect(
                Collectors.joining("", "each must precede the next, and the last the first:", "")));
  }

  private static int writer(Register register, int position) {
    return Objects.requireNonNull(register.writers.get(register.longestRead.get(position))).index();
  }
}
