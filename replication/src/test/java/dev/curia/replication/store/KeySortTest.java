package dev.curia.replication.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeySortTest {
  @Test
  void keysWithZerosHighBytesAndLongPrefixesComeInOrder() {
    Random random = new Random(1);
    byte[] alphabet = {0, 0, 1, 127, -128, -1};
    List<TableEntry<String>> entries = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      int shared = new int[] {0, 7, 300}[random.nextInt(3)];
      byte[] key = new byte[shared + random.nextInt(12)];
      for (int at = shared; at < key.length; at++) {
        key[at] = alphabet[random.nextInt(alphabet.length)];
      }
      entries.add(new TableEntry<>(0, key, "", (char) 0, (char) 0));
    }
    List<TableEntry<String>> sorted = new ArrayList<>(entries);
    new KeySort<String>(() -> {}).sort(sorted, 0);

    entries.sort((first, second) -> Arrays.compareUnsigned(first.key, second.key));
    assertThat(sorted).isEqualTo(entries);
  }
}
