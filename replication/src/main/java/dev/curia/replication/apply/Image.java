package dev.curia.replication.apply;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.store.Table;
import java.util.List;
import java.util.function.UnaryOperator;

/** The whole replicated state: what a checkpoint holds. */
public record Image<V>(Table<V> values, TimedTable<Session> sessions, TimedTable<Timer> timers) {
  Image(Codec<V> codec) {
    this(
        new Table<>(codec),
        new TimedTable<>(Session.CODEC, Session::withoutMessage, Session::usedMicros),
        new TimedTable<>(Timer.CODEC, UnaryOperator.identity(), Timer::atMicros));
  }

  /** Its tables, in the order of {@code Chunks.TABLES}. */
  public List<Table<?>> tables() {
    return List.of(values, sessions.table, timers.table);
  }
}
