package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Acknowledged writes, each to a key of its own and in a sync of its own. */
record Writes(String prefix) {
  private static final int COUNT = 100;
  private static final AtomicInteger SERIES = new AtomicInteger();

  /** Makes a hundred. */
  static Writes at(Server server) {
    var writes = new Writes("series-" + SERIES.incrementAndGet() + ":");
    server.eventually(jedis -> writes.keys().stream().map(key -> jedis.set(key, key)).toList());
    return writes;
  }

  List<String> keys() {
    return IntStream.range(0, COUNT).mapToObj(number -> prefix + number).toList();
  }

  /** Checks the first answer that is no error. */
  void assertAllAt(Server server) {
    List<String> values = server.eventually(jedis -> jedis.mget(keys().toArray(String[]::new)));
    assertThat(keys().stream().filter(values::contains).count())
        .as("acknowledged writes that %s has; see %s", server, server.logFile())
        .isEqualTo(COUNT);
  }
}
