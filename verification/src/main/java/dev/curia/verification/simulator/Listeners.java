package dev.curia.verification.simulator;

import dev.curia.replication.change.Position;
import dev.curia.replication.machine.Key;
import dev.curia.replication.platform.Notice;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds what the replicas' listeners hear to the promises of {@link Change}. */
final class Listeners {
  private final Cluster cluster;
  private final Map<Written, byte @Nullable []> values = new HashMap<>();
  private final Map<Machine, Set<Written>> heard = new HashMap<>();

  private record Written(Position position, Key key) {}

  Listeners(Cluster cluster) {
    this.cluster = cluster;
  }

  Consumer<Notice> of(Incarnation incarnation) {
    Map<Key, Position> latest = new HashMap<>();
    return notice -> {
      if (notice instanceof Notice.Changed change) {
        Position before = latest.put(change.key(), change.position());
        require(
            before == null || before.compareTo(change.position()) < 0,
            incarnation,
            "out of order",
            change);
        check(incarnation, change);
      }
    };
  }

  private void check(Incarnation incarnation, Notice.Changed change) {
    Written written = new Written(change.position(), change.key());
    values.putIfAbsent(written, change.value());
    require(
        Arrays.equals(values.get(written), change.value()),
        incarnation,
        "with another value",
        change);
    boolean isFirst =
        heard.computeIfAbsent(incarnation.machine, first -> new HashSet<>()).add(written);
    require(isFirst || change.isReplay(), incarnation, "as news for a second time", change);
    cluster.note(incarnation.machine, change.isReplay() ? "replayed change" : "news");
  }

  private static void require(
      boolean holds, Incarnation incarnation, String how, Notice.Changed change) {
    if (!holds) {
      throw new Violation(
          "Listening",
          "%s hears of %s at %s %s"
              .formatted(incarnation.machine, change.key(), change.position(), how));
    }
  }
}
