package dev.curia.diskpaxos;

import static dev.curia.diskpaxos.Disks.bytes;
import static dev.curia.diskpaxos.Disks.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgreementTest {
  private static List<String> disks;

  @BeforeAll
  static void init(@TempDir Path directory) throws Exception {
    disks = Disks.init(directory);
  }

  @Test
  void racingProposersAllGetOneOfTheirValues() throws Exception {
    List<List<String>> results =
        Disks.inParallel(
            6,
            proposer ->
                () -> {
                  List<String> agreed = new ArrayList<>();
                  try (DiskStore store = DiskStore.open(disks)) {
                    for (int name = 0; name < 30; name++) {
                      agreed.add(text(store.agree("race-" + name, bytes("p" + proposer))));
                    }
                  }
                  return agreed;
                });
    assertThat(results).containsOnly(results.get(0));
    assertThat(results.get(0)).allMatch(value -> value.matches("p[0-5]"));
  }

  @Test
  void anEpochIsWrittenOnceAndAnOlderOneLearnsOfTheLatest() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      assertThat(store.agreed("cluster")).isEmpty();
      for (int epoch = 1; epoch <= 300; epoch++) {
        assertThat(text(store.agree("cluster", epoch, bytes("a" + epoch)).value()))
            .isEqualTo("a" + epoch);
      }
      assertThat(text(store.agree("cluster", 300, bytes("b")).value())).isEqualTo("a300");
      assertThat(store.agree("cluster", 7, bytes("b")).epoch()).isEqualTo(300);
      store.forget("cluster");
      assertThat(store.agreed("cluster")).isEmpty();
    }
  }

  @Test
  void aFullStoreRefusesNewNamesAndStillAdvancesOldOnes(@TempDir Path directory) throws Exception {
    List<String> single = Disks.paths(directory, "only");
    DiskStore.init(single);
    try (DiskStore store = DiskStore.open(single)) {
      List<String> names = new ArrayList<>();
      assertThatThrownBy(
              () -> {
                while (true) {
                  String name = "cluster-%028d".formatted(names.size());
                  store.agree(name, 1, new byte[1]);
                  names.add(name);
                }
              })
          .isInstanceOf(IOException.class)
          .hasMessageContaining("no room");
      assertThat(names).hasSizeGreaterThan(150);
      for (String name : names) {
        assertThat(store.agree(name, 2, new byte[64]).epoch()).isEqualTo(2);
      }
    }
  }
}
