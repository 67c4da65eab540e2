package dev.curia.replication.requests;

import dev.curia.replication.apply.Item;
import dev.curia.replication.apply.Timer;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Items of a {@link Batch} that stay together, ready to be added to one.
 *
 * @param keys what each may touch
 * @param version the latest version of the machine that any of them needs
 * @param writer writes them
 */
public record Request(List<Keys> keys, int version, Consumer<Encoder> writer) {
  private static final int MAX_SESSION_CHARS = 1024;

  /** A command. */
  public static <C> Request of(Program<C, ?, ?> program, C command) {
    return of(program, command, Keys.none(), out -> out.int8(Batch.COMMAND));
  }

  /** Commands that run in order. */
  public static <C> Request ofAll(Program<C, ?, ?> program, List<C> commands) {
    List<Keys> keys = new ArrayList<>(commands.size());
    List<Request> all = new ArrayList<>(commands.size());
    int version = 1;
    for (C command : commands) {
      Request one = of(program, command);
      keys.add(one.keys.get(0));
      all.add(one);
      version = Math.max(version, one.version);
    }
    return new Request(keys, version, out -> all.forEach(one -> one.writer.accept(out)));
  }

  /** A command that runs at most once, however often it is sent. */
  public static <C> Request inSession(
      Program<C, ?, ?> program, String session, long sequence, C command) {
    return of(
        program,
        command,
        keysOf(session),
        out -> out.int8(Batch.SESSION_COMMAND).string(session).int64(sequence));
  }

  /**
   * A replica stops at a command that it cannot read, so one that none can read must never be sent.
   * And it is the decoded command that runs, so the keys are taken from that.
   */
  private static <C> Request of(
      Program<C, ?, ?> program, C command, Keys more, Consumer<Encoder> head) {
    C decoded = command;
    Consumer<Encoder> body = out -> program.commands().encode(command, out);
    if (!program.commands().isLossless()) {
      Encoder bytes = new Encoder();
      body.accept(bytes);
      decoded = readBack(program, bytes);
      body = out -> out.raw(bytes.array(), 0, bytes.size());
    }
    Keys keys = program.machine().keys(decoded);
    return new Request(
        List.of(more.equals(Keys.none()) ? keys : keys.and(more)),
        program.machine().versionOf(decoded),
        framed(head, body));
  }

  private static <C> C readBack(Program<C, ?, ?> program, Encoder bytes) {
    try {
      return Item.decodeCommand(new Decoder(bytes.array(), 0, bytes.size()), program, true);
    } catch (Exception e) {
      throw new IllegalArgumentException("the codec cannot read back this command: " + e, e);
    }
  }

  /** The command of a timer that is due. Of several replicas that send it, only one runs it. */
  static <C> Request ofTimer(Program<C, ?, ?> program, Key key, Timer timer) {
    C command = Item.decodeCommand(new Decoder(timer.command()), program, true);
    return new Request(
        List.of(program.machine().keys(command).and(Keys.writing(key))),
        1,
        framed(
            out -> out.int8(Batch.TIMER).bytes(key.toBytes()).int64(timer.serial()),
            out -> out.raw(timer.command(), 0, timer.command().length)));
  }

  /** The end of a session, unless it has been used again since this time. */
  static Request expiryOf(Key session, long usedMicros) {
    return new Request(
        List.of(Keys.writing(session)),
        1,
        out -> out.int8(Batch.EXPIRE_SESSION).bytes(session.toBytes()).int64(usedMicros));
  }

  /** The end of a session. */
  public static Request endOf(String session) {
    return new Request(
        List.of(keysOf(session)), 1, out -> out.int8(Batch.END_SESSION).string(session));
  }

  /** The same request with its bytes written now, so that it can cross to another thread. */
  public Request encodedIn(Encoder bytes) {
    writeTo(bytes);
    return new Request(keys, version, out -> out.raw(bytes.array(), 0, bytes.size()));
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
    } catch (Throwable e) {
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

  private static Consumer<Encoder> framed(Consumer<Encoder> head, Consumer<Encoder> body) {
    return out -> {
      head.accept(out);
      int start = out.int32(0).size();
      body.accept(out);
      out.setInt32(start - Integer.BYTES, out.size() - start);
    };
  }
}
