package dev.curia.replication.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class StoreTest {
  final Random random = new Random(1);
  final Store<int[]> store = new Store<>();
  final Map<String, Integer> model = new HashMap<>();

  @Test
  void itBehavesLikeAMapAsItGrowsAndShrinks() {
    for (int removals : new int[] {10, 50, 98, 10}) {
      for (int step = 0; step < 50_000; step++) {
        change(20_000, removals);
      }
      assertThat(store.size()).isEqualTo(model.size());
      assertThat(scanned(store, () -> {})).isEqualTo(model);
    }
  }

  @Test
  void theOrderDependsOnTheKeysAlone() {
    for (int step = 0; step < 50_000; step++) {
      change(5_000, step < 25_000 ? 10 : 80);
    }
    Store<int[]> other = new Store<>();
    model.forEach((name, value) -> other.put(Key.of(name), new int[] {value}));
    assertThat(List.copyOf(scanned(other, () -> {}).keySet()))
        .isEqualTo(List.copyOf(scanned(store, () -> {}).keySet()));
  }

  @Test
  void aScanMeetsEachLastingKeyOnceWhileTheTableGrows() {
    List<String> lasting = IntStream.range(0, 1_000).mapToObj(i -> "lasting" + i).toList();
    lasting.forEach(name -> store.put(Key.of(name), new int[1]));
    Runnable growth = () -> IntStream.range(0, 5).forEach(i -> change(100_000, 0));
    assertThat(scanned(store, growth).keySet()).containsAll(lasting);
  }

  @Test
  void twoSnapshotsHoldTheStateAtTheirStartWhateverChanges() {
    for (int round = 0; round < 20; round++) {
      IntStream.range(0, 3_000).forEach(i -> change(2_000, 20));
      Map<String, Integer> expected = new HashMap<>(model);
      Map<String, Integer> saved = new HashMap<>();
      Map<String, Integer> digested = new HashMap<>();
      Store<int[]>.Snapshot copy = store.snapshot(Store.Purpose.COPY, into(saved));
      Store<int[]>.Snapshot digest = store.snapshot(Store.Purpose.DIGEST, into(digested));
      for (boolean copying = true, digesting = true; copying || digesting; ) {
        copying = copying && copy.advance();
        digesting = digesting && (random.nextBoolean() || digest.advance());
        change(4_000, 30);
        if (random.nextInt(5_000) == 0) {
          store.clear();
          model.clear();
        }
      }
      assertThat(saved).isEqualTo(expected);
      assertThat(digested).isEqualTo(expected);
    }
  }

  private static Store.Sink<int[]> into(Map<String, Integer> saved) {
    return (key, value, early) -> assertThat(saved.put(new String(key, UTF_8), value[0])).isNull();
  }

  private void change(int keys, int removalsInHundred) {
    String name = "key" + random.nextInt(keys);
    int value = random.nextInt();
    int[] old;
    Integer expected;
    if (random.nextInt(100) < removalsInHundred) {
      old = store.remove(Key.of(name));
      expected = model.remove(name);
    } else if (model.containsKey(name) && random.nextBoolean()) {
      int[] inPlace = store.edit(Key.of(name));
      old = inPlace.clone();
      inPlace[0] = value;
      expected = model.put(name, value);
    } else {
      old = store.put(Key.of(name), new int[] {value});
      expected = model.put(name, value);
    }
    assertThat(old == null ? null : old[0]).isEqualTo(expected);
  }

  private static Map<String, Integer> scanned(Store<int[]> source, Runnable betweenCalls) {
    Map<String, Integer> found = new LinkedHashMap<>();
    for (long cursor = 0; cursor != Store.END; betweenCalls.run()) {
      cursor =
          source.scan(
              cursor, 10, (key, value) -> assertThat(found.put(key.toString(), value[0])).isNull());
    }
    return found;
  }

  /** Adding the CRC's polynomial anywhere in a key leaves its hash as it was. */
  private static Key colliding(int number) {
    byte[] bytes = new byte[24];
    byte[] polynomial = {(byte) 0xF1, 0x76, (byte) 0xEC, 0x05, 0x01};
    for (int bit = 0; bit < 20; bit++) {
      for (int i = 0; (number >> bit & 1) == 1 && i < polynomial.length; i++) {
        bytes[bit + i] ^= polynomial[i];
      }
    }
    return Key.wrap(bytes);
  }

  /** In one chain, this would take hours. */
  @Test
  @Timeout(60)
  void keysWithOneHashAreFoundAndCopiedLikeAnyOthers() {
    List<Key> keys = IntStream.range(0, 400_000).mapToObj(StoreTest::colliding).toList();
    assertThat(keys.stream().map(Key::hashCode).distinct()).hasSize(1);
    IntStream.range(0, 10_000).forEach(i -> store.put(Key.of("plain" + i), new int[] {-1}));
    IntStream.range(0, keys.size()).forEach(i -> store.put(keys.get(i), new int[] {i}));
    int[] saved = {0};
    Store<int[]>.Snapshot copy =
        store.snapshot(Store.Purpose.COPY, (key, value, early) -> saved[0]++);
    for (int step = 0, before = 0; copy.advance(); step++, before = saved[0]) {
      assertThat(saved[0] - before).isLessThan(3);
      if (step % 2 == 0 && step < keys.size()) {
        assertThat(store.remove(keys.get(step))).containsExactly(step);
      }
    }
    assertThat(saved[0]).isEqualTo(410_000);
    List<Key> met = new ArrayList<>();
    long cursor = 0;
    do {
      cursor = store.scan(cursor, 7, (key, value) -> met.add(key));
    } while (cursor != Store.END);
    assertThat(met)
        .hasSize((int) store.size())
        .isSortedAccordingTo(
            Comparator.comparing(Key::hashCode, Integer::compareUnsigned)
                .thenComparing(Comparator.naturalOrder()));
  }
}
