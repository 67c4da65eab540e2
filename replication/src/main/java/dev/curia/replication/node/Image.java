package dev.curia.replication.node;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.store.Table;

/** The whole replicated state: what a checkpoint holds. */
record Image<V>(Table<V> values, Table<Session> sessions) {
  Image(Codec<V> codec) {
    this(new Table<>(codec), new Table<>(Session.CODEC));
  }
}
