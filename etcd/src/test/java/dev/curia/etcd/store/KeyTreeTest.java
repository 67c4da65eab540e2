package dev.curia.etcd.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class KeyTreeTest {
  @Test
  void itCountsAndVisitsAsASortedMapDoes() {
    Random random = new Random(1);
    KeyTree tree = new KeyTree();
    NavigableMap<String, KeyTree.Node> model = new TreeMap<>();
    for (int step = 0; step < 20_000; step++) {
      // Keys in order would make a list of a tree that is not balanced.
      String key = "%04d".formatted(step < 8_000 ? step : random.nextInt(8_000));
      Change change =
          new Change(key.getBytes(UTF_8), step, step, 0, random.nextInt(2), 0, new byte[0]);
      KeyTree.Node node = model.get(key);
      if (node == null) {
        tree.add(model.computeIfAbsent(key, _ -> new KeyTree.Node(change)));
      } else if (random.nextBoolean()) {
        tree.remove(model.remove(key));
      } else {
        node.latest = change;
        tree.recount(node);
      }

      int first = random.nextInt(8_000);
      String start = "%04d".formatted(first);
      String end = "%04d".formatted(first + random.nextInt(60));
      Span span = Span.of(ByteString.copyFromUtf8(start), ByteString.copyFromUtf8(end));
      boolean onlyLive = random.nextBoolean();
      List<KeyTree.Node> expected =
          model.subMap(start, end).values().stream()
              .filter(one -> one.isLive() || !onlyLive)
              .toList();
      List<KeyTree.Node> visited = new ArrayList<>();
      tree.visit(span, onlyLive, visited::add);
      assertThat(visited).isEqualTo(expected);
      assertThat(tree.count(span, onlyLive)).isEqualTo(expected.size());
    }
  }
}
