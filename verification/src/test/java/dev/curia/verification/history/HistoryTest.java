package dev.curia.verification.history;

import static dev.curia.verification.history.Outcome.FAILED;
import static dev.curia.verification.history.Outcome.OK;
import static dev.curia.verification.history.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.history.Anomaly.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private final History history = new History();

  @Test
  void acceptsConcurrentTransactionsInEitherOrder() {
    add(1, 9, OK, append("x", 1), read("y", 2));
    add(2, 8, OK, append("y", 2), read("x"));
    add(10, 11, OK, read("x", 1), read("y", 2));
    assertThat(history.check()).isEmpty();
  }

  @Test
  void anUnknownTransactionMayRunLateOrNever() {
    add(1, 2, UNKNOWN, append("x", 1));
    add(1, 2, UNKNOWN, append("x", 2));
    add(3, 4, OK, read("x"));
    add(5, 6, OK, read("x", 1));
    assertThat(history.check()).isEmpty();
  }

  @Test
  void staleRead() {
    add(1, 2, OK, append("x", 1));
    add(3, 4, OK, read("x"));
    add(5, 6, OK, read("x", 1));
    assertFinds(Kind.CYCLE);
    assertThat(history.check().orElseThrow().evidence()).contains("append 1 to x", "read 0 of x");
  }

  @Test
  void lostWrite() {
    add(1, 2, OK, append("x", 1));
    add(3, 4, OK, append("x", 2));
    add(5, 6, OK, read("x", 2));
    assertFinds(Kind.CYCLE);
  }

  @Test
  void readersSeeUnrelatedWritesInOppositeOrders() {
    add(1, 9, OK, append("x", 1));
    add(1, 9, OK, append("y", 1));
    add(1, 9, OK, read("x", 1), read("y"));
    add(1, 9, OK, read("x"), read("y", 1));
    assertFinds(Kind.CYCLE);
  }

  @Test
  void writeSkew() {
    add(1, 9, OK, read("x"), append("y", 1));
    add(1, 9, OK, read("y"), append("x", 1));
    assertFinds(Kind.CYCLE);
  }

  @Test
  void halfOfAnUnknownTransaction() {
    add(1, 2, UNKNOWN, append("x", 1), append("y", 1));
    add(3, 4, OK, read("x", 1));
    add(5, 6, OK, read("y"));
    assertFinds(Kind.CYCLE);
  }

  @Test
  void lostUpdate() {
    add(1, 9, OK, read("x"), append("x", 1));
    add(1, 9, OK, read("x"), append("x", 2));
    assertFinds(Kind.NOT_ATOMIC);
  }

  @Test
  void transactionMissesItsOwnWrite() {
    add(1, 2, OK, append("x", 1), read("x"));
    assertFinds(Kind.NOT_ATOMIC);
  }

  @Test
  void splitBrain() {
    add(1, 9, OK, append("x", 1), read("x", 1));
    add(1, 9, OK, append("x", 2), read("x", 2));
    assertFinds(Kind.DIVERGENT_READS);
  }

  @Test
  void refusedTransactionRan() {
    add(1, 2, FAILED, append("x", 1));
    add(3, 4, OK, read("x", 1));
    assertFinds(Kind.ABORTED_READ);
  }

  @Test
  void transactionRanTwice() {
    add(1, 2, OK, append("x", 1));
    add(3, 4, OK, read("x", 1, 1));
    assertFinds(Kind.DUPLICATE);
  }

  @Test
  void valueFromNowhere() {
    add(1, 2, OK, read("x", 7));
    assertFinds(Kind.UNWRITTEN_VALUE);
  }

  @Test
  void findsOneStaleReadAmongManyTransactions() {
    int count = 100_000;
    for (int i = 0; i < count; i++) {
      add(2L * i, 2L * i + 3, OK, append("k" + i, i), read("k" + i, i));
    }
    assertThat(history.check()).isEmpty();
    add(2L * count, 2L * count, OK, read("k17"));
    assertFinds(Kind.CYCLE);
  }

  @Test
  void agreesWithASearchOfEveryOrder() {
    int legal = 0;
    int runs = 20_000;
    for (int seed = 0; seed < runs; seed++) {
      List<Transaction> transactions = nearlyLegalHistory(new Random(seed));
      var checked = new History();
      transactions.forEach(checked::add);
      boolean expected = someOrderExplains(transactions, Map.of());
      assertThat(checked.check().isEmpty()).as("%s", transactions).isEqualTo(expected);
      legal += expected ? 1 : 0;
    }
    assertThat(legal).isBetween(runs / 5, runs * 4 / 5);
  }

  /** A serial run, with some times, outcomes and reads falsified. */
  private static List<Transaction> nearlyLegalHistory(Random random) {
    Map<String, List<Long>> state = new HashMap<>();
    List<Transaction> transactions = new ArrayList<>();
    long value = 0;
    for (int i = 0; i < 5; i++) {
      List<Step> steps = new ArrayList<>();
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        String key = random.nextBoolean() ? "x" : "y";
        List<Long> list = state.computeIfAbsent(key, _ -> new ArrayList<>());
        if (random.nextBoolean()) {
          steps.add(append(key, ++value));
          list.add(random.nextInt(15) == 0 ? 0 : list.size(), value);
        } else {
          int length = random.nextInt(4) == 0 ? random.nextInt(list.size() + 1) : list.size();
          steps.add(new Step.Read(key, List.copyOf(list.subList(0, length))));
        }
      }
      long start = (long) i + random.nextInt(4);
      Outcome outcome = random.nextInt(4) > 0 ? OK : random.nextInt(4) > 0 ? UNKNOWN : FAILED;
      transactions.add(new Transaction("c", start, start + random.nextInt(5), outcome, steps));
    }
    return transactions;
  }

  private static boolean someOrderExplains(List<Transaction> left, Map<String, List<Long>> state) {
    if (left.stream().noneMatch(transaction -> transaction.outcome() == OK)) {
      return true;
    }
    for (Transaction next : left) {
      boolean possible =
          next.outcome() != FAILED
              && left.stream().noneMatch(t -> t.outcome() == OK && t.end() < next.start());
      Map<String, List<Long>> after = new HashMap<>(state);
      for (Step step : next.steps()) {
        List<Long> list = new ArrayList<>(after.getOrDefault(step.key(), List.of()));
        if (step instanceof Step.Append append) {
          list.add(append.value());
          after.put(step.key(), list);
        } else if (next.outcome() == OK) {
          possible &= ((Step.Read) step).values().equals(list);
        }
      }
      List<Transaction> rest = new ArrayList<>(left);
      rest.remove(next);
      if (possible && someOrderExplains(rest, after)) {
        return true;
      }
    }
    return false;
  }

  private void add(long start, long end, Outcome outcome, Step... steps) {
    history.add(new Transaction("client", start, end, outcome, List.of(steps)));
  }

  private static Step append(String key, long value) {
    return new Step.Append(key, value);
  }

  private static Step read(String key, long... values) {
    return new Step.Read(key, Arrays.stream(values).boxed().toList());
  }

  private void assertFinds(Kind kind) {
    assertThat(history.check().map(Anomaly::kind)).contains(kind);
  }
}
