package dev.curia.replication.node;

import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One decoded item of a {@link Batch}.
 *
 * @param failure what the program's codec or {@code keys} threw, which fails this item alone
 */
record Item<C>(
    int kind,
    @Nullable Key session,
    long sequence,
    @Nullable C command,
    Keys keys,
    @Nullable Exception failure) {

  static <C> Item<C> decode(Decoder items, Program<C, ?, ?> program) {
    int kind = items.int8();
    Key session = kind == Batch.COMMAND ? null : Key.wrap(items.bytes());
    if (kind == Batch.END_SESSION) {
      return new Item<>(kind, session, 0, null, Keys.none(), null);
    }
    long sequence = session == null ? 0 : items.int64();
    Decoder bytes = items.slice(items.int32());
    try {
      C command = Objects.requireNonNull(program.commands().decode(bytes), "a decoded command");
      Keys keys = Objects.requireNonNull(program.machine().keys(command), "a command's keys");
      return new Item<>(kind, session, sequence, command, keys, null);
    } catch (Exception e) {
      return new Item<>(kind, session, sequence, null, Keys.none(), e);
    }
  }

  C commandOrFail() {
    if (failure != null) {
      throw new CommandFailedException(failure);
    }
    return Objects.requireNonNull(command);
  }
}
