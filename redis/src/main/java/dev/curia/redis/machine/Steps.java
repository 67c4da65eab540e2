package dev.curia.redis.machine;

import dev.curia.redis.command.Command;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The body of a unit, as it is written. A step is a request exactly as its client sent it, or else
 * a kind, a length and that many bytes. Each but {@link #RECLAIM} yields one reply.
 */
public final class Steps {
  static final int REQUEST = '*';

  /** A reply that was known beforehand, and only has to keep its place among the others. */
  static final int ANSWER = 'A';

  /** The watched keys with their marks, the number of steps, and those steps. */
  static final int TRANSACTION = 'T';

  /** Keys to mark. It is the last step of its unit. */
  static final int WATCH = 'W';

  /** A key to delete if it has expired. */
  static final int RECLAIM = 'R';

  /** A {@link Registration}. It is the only step of its unit. */
  static final int REGISTER = 'S';

  private static final int KEPT_BYTES = 128 << 10;

  private Encoder out = new Encoder();
  private int count;
  private int requests;
  private int arguments;
  private boolean readsOnly = true;
  private boolean needsVersionTwo;

  /**
   * A run of steps.
   *
   * @param end where it ends
   * @param arguments those of its requests, also inside transactions
   */
  public record Extent(int end, int steps, int arguments, boolean readsOnly) {}

  public void request(Command command, Request request) {
    request.copyTo(out);
    count++;
    requests++;
    arguments += request.count();
    readsOnly &= isRead(command);
    needsVersionTwo |= command.has(Command.Flag.SINCE_VERSION_2);
  }

  private static boolean isRead(Command command) {
    return command.has(Command.Flag.READS) || command.has(Command.Flag.STATELESS);
  }

  /** All the steps. */
  public Extent whole() {
    return new Extent(size(), count, arguments, readsOnly);
  }

  /**
   * The steps from this position on that fit these bytes, and at least one. They may end before a
   * write.
   */
  public Extent from(int position, int maxBytes, boolean endsAtWrite) {
    Request request = new Request();
    StepReader reader = new StepReader(request, array(), position, size() - position);
    Extent taken = new Extent(position, 0, 0, true);
    while (reader.hasNext()) {
      Extent step = measure(reader, request);
      if (taken.steps > 0 && (reader.consumed() > maxBytes || (endsAtWrite && !step.readsOnly))) {
        break;
      }
      taken =
          new Extent(
              position + reader.consumed(),
              taken.steps + 1,
              taken.arguments + step.arguments,
              taken.readsOnly && step.readsOnly);
    }
    return taken;
  }

  private static Extent measure(StepReader reader, Request request) {
    int kind = reader.next();
    if (kind == REQUEST) {
      return new Extent(0, 1, request.count(), isRead(CommandTable.DATA.resolve(request)));
    } else if (kind != TRANSACTION) {
      return new Extent(0, 1, kind == ANSWER ? 0 : reader.body().count(), kind == ANSWER);
    }
    Decoder in = reader.body();
    int arguments = in.count();
    for (int watched = arguments; watched > 0; watched--) {
      in.skip(in.count() + Long.BYTES);
    }
    in.count();
    boolean reads = true;
    StepReader queued = new StepReader(request, in.array(), in.skip(0), in.remaining());
    while (queued.hasNext()) {
      Extent step = measure(queued, request);
      arguments += step.arguments;
      reads &= step.readsOnly;
    }
    return new Extent(0, 1, arguments, reads);
  }

  /** Moves what a reply has written past this size into a step. */
  public void answer(Reply reply, int fromSize) {
    out.int8(ANSWER).varint(reply.size() - fromSize);
    reply.copyTo(out::raw, fromSize);
    reply.truncate(fromSize);
    count++;
  }

  public void transaction(Map<Key, Long> watchMarks, Steps queued) {
    Encoder head = new Encoder().varint(watchMarks.size());
    watchMarks.forEach((key, mark) -> head.bytes(key.toBytes()).int64(mark));
    head.varint(queued.count);
    out.int8(TRANSACTION).varint(head.size() + queued.size());
    out.raw(head.array(), 0, head.size()).raw(queued.array(), 0, queued.size());
    arguments += watchMarks.size() + queued.arguments;
    readsOnly &= queued.readsOnly;
    needsVersionTwo |= queued.needsVersionTwo;

    count++;
  }

  public void watch(List<Key> keys) {
    Encoder body = new Encoder().varint(keys.size());
    keys.forEach(key -> body.bytes(key.toBytes()));
    add(WATCH, body.array(), 0, body.size());
    arguments += keys.size();
  }

  public void reclaim(Key key) {
    add(RECLAIM, key.toBytes(), 0, key.length());
  }

  public void register(Registration registration) {
    Encoder body = registration.encode();
    add(REGISTER, body.array(), 0, body.size());
    needsVersionTwo = true;
  }

  /** Whether any step is one that release 0.1.0 does not know. */
  public boolean needsVersionTwo() {
    return needsVersionTwo;
  }

  /**
   * Puts a request of the same command, with as many arguments, in the place of the one at this
   * position.
   */
  public void replace(int position, Request request) {
    int end = endOfStep(position);
    byte[] rest = Arrays.copyOfRange(array(), end, size());
    out.truncate(position);
    request.copyTo(out);
    out.raw(rest, 0, rest.length);
  }

  private void add(int kind, byte[] array, int offset, int length) {
    out.int8(kind).varint(length).raw(array, offset, length);
    count++;
    readsOnly = false;
  }

  /** Answers the steps from this position on with an error, apart from the known answers. */
  public void refuse(int from, String error, Reply reply) {
    StepReader reader = new StepReader(new Request(), array(), from, size() - from);
    while (reader.hasNext()) {
      if (reader.next() == ANSWER) {
        reader.copyAnswer(reply);
      } else {
        reply.error(error);
      }
    }
  }

  /** Where the step that starts at this position ends. */
  public int endOfStep(int from) {
    StepReader reader = new StepReader(new Request(), array(), from, size() - from);
    reader.next();
    return from + reader.consumed();
  }

  /** Whether every step is a plain request. */
  public boolean hasOnlyRequests() {
    return requests == count;
  }

  public int count() {
    return count;
  }

  public int size() {
    return out.size();
  }

  /** The memory that is held. */
  public int capacity() {
    return out.array().length;
  }

  byte[] array() {
    return out.array();
  }

  public void clear() {
    if (capacity() > KEPT_BYTES) {
      out = new Encoder();
    }
    out.truncate(0);
    count = 0;
    requests = 0;

    arguments = 0;
    readsOnly = true;
    needsVersionTwo = false;
  }
}
