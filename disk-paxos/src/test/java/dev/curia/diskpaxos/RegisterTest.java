package dev.curia.diskpaxos;

import static dev.curia.diskpaxos.Disks.bytes;
import static dev.curia.diskpaxos.Disks.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Value;
import dev.curia.diskpaxos.table.ValueHistory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegisterTest {
  private static List<String> disks;

  @BeforeAll
  static void init(@TempDir Path directory) throws Exception {
    disks = Disks.paths(directory, "a", "b", "c", "d", "e");
    DiskStore.init(disks);
  }

  @Test
  void setsOnlyAtTheExpectedVersion() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      Register register = store.register(0);
      assertThat(register.read().value()).isEmpty();
      assertThat(register.compareAndSet(1, bytes("early"))).isFalse();
      assertThat(register.compareAndSet(0, bytes("first"))).isTrue();
      assertThat(register.compareAndSet(0, bytes("first"))).isFalse();
      assertThat(text(register.read().value())).isEqualTo("first");
      assertThat(store.register(15).read().version()).isZero();
      assertThatIllegalArgumentException().isThrownBy(() -> store.register(16));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> register.compareAndSet(1, new byte[1501]));
    }
  }

  @Test
  void eachVersionHasExactlyOneWinner() throws Exception {
    List<List<Long>> wins =
        Disks.inParallel(
            6,
            writer ->
                () -> {
                  List<Long> won = new ArrayList<>();
                  try (DiskStore store = DiskStore.open(disks)) {
                    Register register = store.register(1);
                    for (long version; (version = register.read().version()) < 300; ) {
                      if (register.compareAndSet(version, bytes("w" + writer))) {
                        won.add(version);
                      }
                    }
                  }
                  return won;
                });
    assertThat(wins.stream().flatMap(List::stream).sorted())
        .containsExactlyElementsOf(LongStream.range(0, 300).boxed().toList());
  }

  @Test
  void theLargestValueFitsBesideAFullHistory() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      Register register = store.register(2);
      for (int version = 0; version < 40; version++) {
        long expected = version;
        assertThat(Disks.inParallel(1, i -> () -> register.compareAndSet(expected, new byte[1500])))
            .containsExactly(true);
      }
      assertThat(register.read().value()).hasSize(1500);
    }
  }

  @Test
  void aHistoryKnowsWhatItHasForgotten() {
    Value value = Value.NONE;
    for (int writer = 1; writer <= ValueHistory.MAX_WRITERS + 1; writer++) {
      assertThat(ValueHistory.of(value).remembers(1)).isTrue();
      value = value.next(ValueHistory.of(value).after(writer, Bytes.EMPTY));
    }
    assertThat(ValueHistory.of(value).remembers(1)).isFalse();
    assertThat(ValueHistory.of(value).remembers(2)).isTrue();
  }
}
