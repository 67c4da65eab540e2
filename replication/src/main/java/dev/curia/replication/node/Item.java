package dev.curia.replication.node;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.machine.UnknownCommandException;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One decoded item of a {@link Batch}. */
record Item<C>(
    CommandName name,
    Decoder bytes,
    int kind,
    @Nullable Key session,
    long sequence,
    @Nullable C command,
    Keys keys) {
  private static final int SHOWN_BYTES = 32;

  /**
   * Throws {@link UnknownCommandException}, since other replicas may well be able to run it. One
   * that is not wanted is passed over, and has no command.
   */
  static <C> Item<C> decode(
      Decoder items, Program<C, ?, ?> program, CommandName name, boolean strict, boolean wanted) {
    int first = items.skip(0);
    int kind = items.int8();
    if (kind < Batch.COMMAND || kind > Batch.END_SESSION) {
      throw new UnknownCommandException("it is of the unknown kind " + kind);
    }
    Key session = kind == Batch.COMMAND ? null : Key.wrap(items.bytes());
    if (kind == Batch.END_SESSION) {
      return new Item<>(name, since(first, items), kind, session, 0, null, Keys.none());
    }
    long sequence = session == null ? 0 : items.int64();
    int length = items.int32();
    int start = items.skip(0);
    Decoder bytes = items.slice(length);
    if (!wanted) {
      return new Item<>(name, since(first, items), kind, session, sequence, null, Keys.none());
    }
    try {
      C command = decodeCommand(bytes, program, strict);
      Keys keys = Objects.requireNonNull(program.machine().keys(command), "a command's keys");
      return new Item<>(name, since(first, items), kind, session, sequence, command, keys);
    } catch (Exception e) {
      String shown =
          HexFormat.of().formatHex(items.array(), start, start + Math.min(length, SHOWN_BYTES));
      throw new UnknownCommandException(
          "its %d bytes, which start with %s, cannot be read: %s".formatted(length, shown, e));
    }
  }

  private static Decoder since(int first, Decoder items) {
    return new Decoder(items.array(), first, items.skip(0) - first);
  }

  /**
   * Bytes that are left over are a field that a later codec added, unless release 0.1.0 sent them.
   */
  static <C> C decodeCommand(Decoder bytes, Program<C, ?, ?> program, boolean strict) {
    C command = Objects.requireNonNull(program.commands().decode(bytes), "a decoded command");
    if (strict && bytes.remaining() > 0) {
      throw new MalformedException("the codec left " + bytes.remaining() + " bytes unread");
    }
    return command;
  }
}
