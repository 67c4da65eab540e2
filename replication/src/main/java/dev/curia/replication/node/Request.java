package dev.curia.replication.node;

import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Items of a {@link Batch} that stay together, ready to be added to one.
 *
 * @param keys what each may touch
 * @param writer writes them
 */
public record Request(List<Keys> keys, Consumer<Encoder> writer) {
  private static final int MAX_SESSION_CHARS = 1024;

  /** A command. */
  public static <C> Request of(Program<C, ?, ?> program, C command) {
    return new Request(
        List.of(program.machine().keys(command)),
        out -> write(program, command, out.int8(Batch.COMMAND)));
  }

  /** Commands that run in order. */
  public static <C> Request ofAll(Program<C, ?, ?> program, List<C> commands) {
    List<Keys> keys = new ArrayList<>(commands.size());
    commands.forEach(command -> keys.add(program.machine().keys(command)));
    return new Request(
        keys, out -> commands.forEach(command -> write(program, command, out.int8(Batch.COMMAND))));
  }

  /** A command that runs at most once, however often it is sent. */
  public static <C> Request inSession(
      Program<C, ?, ?> program, String session, long sequence, C command) {
    return new Request(
        List.of(program.machine().keys(command).and(keysOf(session))),
        out ->
            write(
                program, command, out.int8(Batch.SESSION_COMMAND).string(session).int64(sequence)));
  }

  /** The end of a session. */
  public static Request endOf(String session) {
    return new Request(
        List.of(keysOf(session)), out -> out.int8(Batch.END_SESSION).string(session));
  }

  /** The same request with its bytes written now, so that it can cross to another thread. */
  public Request encodedIn(Encoder bytes) {
    writeTo(bytes);
    return new Request(keys, out -> out.raw(bytes.array(), 0, bytes.size()));
  }

  /** Writes all or nothing. Throws {@link IllegalArgumentException} if it is too large. */
  void writeTo(Encoder out) {
    int start = out.size();
    try {
      writer.accept(out);
      if (out.size() - start > Limits.MAX_COMMAND_BYTES) {
        throw new IllegalArgumentException(
            "a request of " + (out.size() - start) + " bytes is over the limit of 64 MiB");
      }
    } catch (RuntimeException e) {
      out.truncate(start);
      throw e;
    }
  }

  /** A session is ordered like a key. Sharing a slot with a real one only costs a conflict. */
  private static Keys keysOf(String session) {
    if (session.length() > MAX_SESSION_CHARS) {
      throw new IllegalArgumentException(
          "a session's name may have " + MAX_SESSION_CHARS + " characters at most");
    }
    return Keys.writing(Key.of(session));
  }

  private static <C> void write(Program<C, ?, ?> program, C command, Encoder out) {
    int start = out.int32(0).size();
    program.commands().encode(command, out);
    out.setInt32(start - Integer.BYTES, out.size() - start);
  }
}
