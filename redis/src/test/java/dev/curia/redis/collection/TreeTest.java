package dev.curia.redis.collection;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TreeTest {
  private record Item(Integer key) implements Tree.Element<Integer> {
    @Override
    public long bytes() {
      return key;
    }
  }

  @Test
  void itActsAsASortedSetStaysLowAndLeavesEarlierTreesAlone() {
    Random random = new Random(1);
    TreeSet<Integer> model = new TreeSet<>();
    Tree<Integer, Item> tree = new Tree<>();
    for (int step = 0; step < 20_000; step++) {
      Tree<Integer, Item> earlier = tree;
      long earlierBytes = earlier.bytes();
      int key = step - (random.nextBoolean() ? 0 : random.nextInt(2_000));
      int choice = random.nextInt(300);
      if (choice == 0) {
        int count = random.nextInt(model.size() + 1);
        tree = tree.withoutFirst(count);
        IntStream.range(0, count).forEach(_ -> model.pollFirst());
      } else if (choice < 100) {
        tree = tree.without(key);
        model.remove(key);
      } else {
        tree = tree.with(new Item(key));
        model.add(key);
      }
      assertThat(earlier.bytes()).isEqualTo(earlierBytes);
      assertThat(tree.find(key) != null).isEqualTo(model.contains(key));
      assertThat(tree.countBelow(key, true)).isEqualTo(model.headSet(key, true).size());
      if (step % 100 == 0) {
        assertThat(IntStream.range(0, tree.size()).mapToObj(tree::at).map(Item::key))
            .containsExactlyElementsOf(model);
        assertThat(tree.bytes()).isEqualTo(model.stream().mapToLong(one -> one).sum());
        assertThat((double) tree.height())
            .isLessThanOrEqualTo(2.5 * Math.log(tree.size() + 1) / Math.log(2));
      }
    }
  }
}
