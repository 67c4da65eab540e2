package dev.curia.redis.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Compares the collections with plain models, at sizes at which they grow, shrink and rotate. */
class CollectionsTest {
  private static final int STEPS = 20_000;

  private final Random random = new Random(1);

  /** Mostly adds in the first half, and mostly removes in the second. */
  private boolean adds(int step) {
    return random.nextInt(10) < (step < STEPS / 2 ? 8 : 1);
  }

  @Test
  void aListBehavesAsAnArrayList() {
    ListValue list = new ListValue(Changes.NONE);
    List<String> model = new ArrayList<>();
    for (int step = 0; step < STEPS; step++) {
      String element = String.valueOf(random.nextInt(500));
      boolean left = random.nextBoolean();
      if (model.isEmpty() || adds(step)) {
        int index = random.nextInt(model.size() + 1);
        list.insert(index, element.getBytes(UTF_8));
        model.add(index, element);
      } else if (random.nextBoolean()) {
        assertThat(list.pop(left))
            .asString(UTF_8)
            .isEqualTo(model.remove(left ? 0 : model.size() - 1));
      } else if (list.remove(element.getBytes(UTF_8), 1, left, cost -> {}) == 1) {
        model.remove(left ? model.indexOf(element) : model.lastIndexOf(element));
      } else {
        assertThat(model.contains(element)).isFalse();
      }
      if (step % 500 == 0) {
        assertThat(IntStream.range(0, list.size()).mapToObj(i -> new String(list.get(i), UTF_8)))
            .isEqualTo(model);
      }
    }
  }

  @Test
  void aSortedSetKeepsItsRanks() {
    SortedSetValue set = new SortedSetValue(Changes.NONE);
    Map<String, Integer> model = new HashMap<>();
    for (int step = 0; step < STEPS; step++) {
      String name = String.valueOf(random.nextInt(2000));
      int score = random.nextInt(50);
      if (!adds(step)) {
        assertThat(set.remove(Key.of(name))).isEqualTo(model.remove(name) != null);
      } else if (model.put(name, score) == null) {
        set.add(name.getBytes(UTF_8), score);
      } else {
        set.rescore(set.find(Key.of(name)), score);
      }
      if (step % 500 == 0) {
        List<String> names = new ArrayList<>(model.keySet());
        names.sort(Comparator.<String, Integer>comparing(model::get).thenComparing(one -> one));
        assertThat(set.range(0, set.size()).stream().map(member -> member.key().toString()))
            .isEqualTo(names);
        assertThat(names.stream().map(one -> set.rank(set.find(Key.of(one)))))
            .isEqualTo(IntStream.range(0, names.size()).boxed().toList());
      }
    }
  }

  @Test
  void aSortedSetStaysShallowWhenScoresOnlyRise() {
    SortedSetValue set = new SortedSetValue(Changes.NONE);
    IntStream.range(0, 100_000).forEach(i -> set.add(String.valueOf(i).getBytes(UTF_8), i));
    int[] depth = {0};
    assertThat(set.countWhile(member -> ++depth[0] > 0)).isEqualTo(100_000);
    assertThat(depth[0]).isLessThan(40);
  }
}
