package dev.curia.verification.history;

import dev.curia.verification.history.Anomaly.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The transactions that clients ran, in any order of arrival. Safe for use by many threads.
 *
 * <p>A list shows the order of its appends, so no search is needed (the idea is Elle's, by
 * Kingsbury and Alvaro). All reads of a key must be prefixes of one list. Only that list and the
 * length of each read are kept, so memory follows the number of steps.
 */
public final class History {
  /** What is known of one key. */
  static final class Register {
    final String key;
    final List<Long> longestRead = new ArrayList<>();
    final Map<Long, Entry> writers = new LinkedHashMap<>();

    Register(String key) {
      this.key = key;
    }
  }

  /** An append of the value {@code operand}, or a read of that many values. */
  record Access(Register register, boolean appends, long operand) {
    @Override
    public String toString() {
      if (appends) {
        return "append " + operand + " to " + register.key;
      }
      int length = (int) operand;
      return "read %d of %s ending %s"
          .formatted(
              length, register.key, register.longestRead.subList(Math.max(0, length - 3), length));
    }
  }

  /** A transaction as it is kept. */
  record Entry(
      int index, String client, long start, long end, Outcome outcome, List<Access> accesses) {
    @Override
    public String toString() {
      return "%s %d..%d %s %s".formatted(client, start, end, outcome, accesses);
    }
  }

  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, Register> registers = new LinkedHashMap<>();
  private final Map<Outcome, Integer> counts = new HashMap<>();
  private @Nullable Anomaly divergence;
  private long clock;

  /** A time later than any returned before, for the start or the end of a transaction. */
  public synchronized long now() {
    return ++clock;
  }

  /** Records a transaction. One that never got an answer must be added too, as UNKNOWN. */
  public synchronized void add(Transaction transaction) {
    var entry =
        new Entry(
            entries.size(),
            transaction.client(),
            transaction.start(),
            transaction.end(),
            transaction.outcome(),
            new ArrayList<>(transaction.steps().size()));
    entries.add(entry);
    counts.merge(entry.outcome, 1, Integer::sum);
    for (Step step : transaction.steps()) {
      Register register = registers.computeIfAbsent(step.key(), Register::new);
      if (step instanceof Step.Append append) {
        if (register.writers.put(append.value(), entry) != null) {
          throw new IllegalArgumentException("the workload repeats " + append);
        }
        entry.accesses.add(new Access(register, true, append.value()));
      } else if (step instanceof Step.Read read && entry.outcome == Outcome.OK) {
        observe(register, read.values(), entry);
        entry.accesses.add(new Access(register, false, read.values().size()));
      }
    }
  }

  private void observe(Register register, List<Long> values, Entry reader) {
    List<Long> longest = register.longestRead;
    int shared = Math.min(longest.size(), values.size());
    if (divergence == null && !longest.subList(0, shared).equals(values.subList(0, shared))) {
      divergence =
          new Anomaly(
              Kind.DIVERGENT_READS,
              "%s read %s as %s at %d, but it was also read as %s"
                  .formatted(reader.client, register.key, values, reader.end, longest));
    }
    longest.addAll(values.subList(shared, values.size()));
  }

  /** The number of transactions recorded with this outcome. */
  public synchronized int count(Outcome outcome) {
    return counts.getOrDefault(outcome, 0);
  }

  /**
   * Finds an anomaly, if the history has any, in time O(n log n). A lost write shows only if its
   * key is read afterwards, so end a run by reading every key.
   */
  public synchronized Optional<Anomaly> check() {
    return Optional.ofNullable(
        divergence != null ? divergence : new SerialOrder(entries, registers.values()).find());
  }
}
