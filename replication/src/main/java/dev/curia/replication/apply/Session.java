package dev.curia.replication.apply;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A session's last command.
 *
 * @param sequence its number
 * @param failed whether the machine threw
 * @param outcome its encoded result, or the name of the class that was thrown
 * @param details null in a record of version 1
 */
@SuppressWarnings("ArrayRecordComponent")
public record Session(long sequence, boolean failed, byte[] outcome, @Nullable Details details) {
  /**
   * The JVM leaves the message out of an exception that it throws often, and so on one replica
   * before another. So a message always takes this many bytes, and no digest covers it.
   */
  private static final int MESSAGE_BYTES = 256;

  private static final int MAX_CLASS_BYTES = 128;

  /** The most that the record of a failure usually takes. */
  static final int FAILURE_BYTES = 32 + MAX_CLASS_BYTES + MESSAGE_BYTES;

  static final Codec<Session> CODEC = Codec.lossless(Session::encode, Session::decode);

  /**
   * What version 2 adds.
   *
   * @param fingerprint of the command's bytes
   * @param usedMicros when it ran
   * @param message that of its failure, or empty
   */
  record Details(long fingerprint, long usedMicros, String message) {}

  static Session ofFailure(long sequence, Throwable thrown, @Nullable Details details) {
    return new Session(
        sequence,
        true,
        thrown.getClass().getName().getBytes(UTF_8),
        details == null
            ? null
            : new Details(details.fingerprint, details.usedMicros, messageOf(thrown)));
  }

  private static String messageOf(Throwable thrown) {
    try {
      return Objects.requireNonNullElse(thrown.getMessage(), "");
    } catch (RuntimeException ofTheUsersOwnMethod) {
      return "";
    }
  }

  /** Version 1 did not note the time. */
  public long usedMicros() {
    return details == null ? 0 : details.usedMicros;
  }

  /** The failure again, with a cause of the same class if one can be made from a message alone. */
  CommandFailedException failure(@Nullable ClassLoader loader) {
    String type = new String(outcome, UTF_8);
    String message = details == null ? "" : details.message;
    try {
      return new CommandFailedException(
          Class.forName(type, false, loader)
              .asSubclass(Exception.class)
              .getConstructor(String.class)
              .newInstance(message.isEmpty() ? null : message));
    } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
      return new CommandFailedException(message.isEmpty() ? type : type + ": " + message);
    }
  }

  /** The bytes of a record as replicas compare them. */
  static byte[] withoutMessage(byte[] stored) {
    Session session = decode(new Decoder(stored));
    return session.failed && session.details != null
        ? Arrays.copyOf(stored, stored.length - MESSAGE_BYTES)
        : stored;
  }

  private void encode(Encoder out) {
    out.int64(sequence).bool(failed).bytes(outcome);
    if (details != null) {
      out.int64(details.fingerprint).int64(details.usedMicros);
      if (failed) {
        ByteBuffer message = ByteBuffer.allocate(MESSAGE_BYTES);
        var _ = UTF_8.newEncoder().encode(CharBuffer.wrap(details.message), message, true);
        out.raw(message.array(), 0, MESSAGE_BYTES);
      }
    }
  }

  private static Session decode(Decoder in) {
    long sequence = in.int64();
    boolean failed = in.bool();
    byte[] outcome = in.bytes();
    return new Session(
        sequence,
        failed,
        outcome,
        in.remaining() == 0
            ? null
            : new Details(in.int64(), in.int64(), new String(in.rest(), UTF_8).replace("\0", "")));
  }
}
