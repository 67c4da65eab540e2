package dev.curia.replication.apply;

import dev.curia.replication.log.Checksums;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.machine.UnknownCommandException;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.CommandName;
import dev.curia.replication.model.Program;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One decoded item of a {@link Batch}.
 *
 * @param owner its session, or its timer's key
 * @param number the command's sequence number, the timer's serial, or when the session was used
 * @param length that of its command, which ends its bytes
 */
public record Item<C>(
    CommandName name,
    Decoder bytes,
    int kind,
    @Nullable Key owner,
    long number,
    int length,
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
    boolean isKnown =
        (kind >= Batch.COMMAND && kind <= Batch.END_SESSION)
            || kind == Batch.TIMER
            || kind == Batch.EXPIRE_SESSION;
    if (!isKnown) {
      throw new UnknownCommandException("it is of the unknown kind " + kind);
    }
    Key owner = kind == Batch.COMMAND ? null : Key.wrap(items.bytes());
    long number = owner == null || kind == Batch.END_SESSION ? 0 : items.int64();
    boolean hasCommand = kind != Batch.END_SESSION && kind != Batch.EXPIRE_SESSION;
    int length = hasCommand ? items.int32() : 0;
    int start = items.skip(0);
    Decoder body = items.slice(length);
    if (!wanted || !hasCommand) {
      return new Item<>(name, since(first, items), kind, owner, number, length, null, Keys.none());
    }
    try {
      C command = decodeCommand(body, program, strict);
      Keys keys = Objects.requireNonNull(program.machine().keys(command), "a command's keys");
      return new Item<>(name, since(first, items), kind, owner, number, length, command, keys);
    } catch (Exception e) {
      String shown =
          HexFormat.of().formatHex(items.array(), start, start + Math.min(length, SHOWN_BYTES));
      throw new UnknownCommandException(
          "its %d bytes, which start with %s, cannot be read: %s".formatted(length, shown, e));
    }
  }

  /** Tells its command from others that a session might be sent. */
  long fingerprint() {
    int checksum = Checksums.of(bytes.array(), bytes.skip(0) + bytes.remaining() - length, length);
    return (long) length << Integer.SIZE | Integer.toUnsignedLong(checksum);
  }

  private static Decoder since(int first, Decoder items) {
    return new Decoder(items.array(), first, items.skip(0) - first);
  }

  /**
   * Bytes that are left over are a field that a later codec added, unless release 0.1.0 sent them.
   */
  public static <C> C decodeCommand(Decoder bytes, Program<C, ?, ?> program, boolean strict) {
    C command = Objects.requireNonNull(program.commands().decode(bytes), "a decoded command");
    if (strict && bytes.remaining() > 0) {
      throw new MalformedException("the codec left " + bytes.remaining() + " bytes unread");
    }
    return command;
  }
}
