package dev.curia.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.Counters.Add;
import dev.curia.replication.change.Change;
import dev.curia.replication.change.Gap;
import dev.curia.replication.machine.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The listener's real thread. What it is told is tested with the test kit. */
@Timeout(120)
class ListeningTest {
  @TempDir Path root;

  @Test
  void aListenerMayBlockThrowAndUseItsReplica() throws IOException {
    List<String> heard = new CopyOnWriteArrayList<>();
    var builder =
        Counters.builder()
            .cluster("a", "a=127.0.0.1:0")
            .listener((replica, change) -> {
              heard.add(change.key() + "=" + change.value());
              if (change.key().equals(Key.of("first"))) {
                replica.submit(new Add("second", 2)).join();
                throw new IllegalStateException("as planned");
              }
            });
    try (var replica = builder.open(root)) {
      replica.submit(new Add("first", 1)).join();
      Replicas.until(() -> heard.size() == 2);
      assertThat(heard).containsExactly("first=1", "second=2");
      assertThat(replica.status().members().get(0).address()).matches("127.0.0.1:[1-9]\\d+");
    }
  }

  @Test
  void aStuckListenerHoldsUpNoWriteAndIsToldWhatItMissed() throws IOException {
    CompletableFuture<Void> release = new CompletableFuture<>();
    List<Gap> gaps = new CopyOnWriteArrayList<>();
    Listener<Add, Long, Long> stuck =
        new Listener<>() {
          @Override
          public void changed(Replica<Add, Long, Long> replica, Change<Long> change) {
            release.join();
          }

          @Override
          public void missed(Replica<Add, Long, Long> replica, Gap gap) {
            gaps.add(gap);
          }
        };
    try (var replica =
        Counters.builder().cluster("a", "a=127.0.0.1:0").heap(8 << 20).listener(stuck).open(root)) {
      for (int round = 0; round < 40; round++) {
        replica.submitAll(Collections.nCopies(1_000, new Add("x", 1))).join();
      }
      release.complete(null);
      Replicas.until(() -> gaps.contains(Gap.OVERFLOW));
    }
  }
}
