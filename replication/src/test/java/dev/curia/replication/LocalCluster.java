package dev.curia.replication;

import dev.curia.replication.Counters.Add;
import java.io.IOException;
import java.nio.file.Path;

/** Replicas of {@link Counters}. */
final class LocalCluster extends Replicas<Add, Long, Long> {
  LocalCluster(Path root, String... names) {
    super(root, name -> Counters.builder(), names);
  }

  @Override
  LocalCluster startAll() throws IOException {
    super.startAll();
    return this;
  }

  long add(String replica, String counter, long delta) {
    return at(replica).submit(new Add(counter, delta)).join();
  }

  long get(String replica, String counter) {
    return at(replica).read(counter, state -> state.getOrDefault(counter, 0L)).join();
  }
}
