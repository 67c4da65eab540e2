package dev.curia.redis.machine;

import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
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

  private static final int KEPT_BYTES = 128 << 10;

  private Encoder out = new Encoder();
  private int count;

  public void request(Request request) {
    request.copyTo(out);
    count++;
  }

  /** Moves what a reply has written past this size into a step. */
  public void answer(Reply reply, int fromSize) {
    add(ANSWER, reply.out().array(), fromSize, reply.out().size() - fromSize);
    reply.out().truncate(fromSize);
  }

  public void transaction(Map<Key, Long> watchMarks, Steps queued) {
    Encoder head = new Encoder().varint(watchMarks.size());
    watchMarks.forEach((key, mark) -> head.bytes(key.toBytes()).int64(mark));
    head.varint(queued.count);
    out.int8(TRANSACTION).varint(head.size() + queued.size());
    out.raw(head.array(), 0, head.size()).raw(queued.array(), 0, queued.size());
    count++;
  }

  public void watch(List<Key> keys) {
    Encoder body = new Encoder().varint(keys.size());
    keys.forEach(key -> body.bytes(key.toBytes()));
    add(WATCH, body.array(), 0, body.size());
  }

  public void reclaim(Key key) {
    add(RECLAIM, key.toBytes(), 0, key.length());
  }

  private void add(int kind, byte[] array, int offset, int length) {
    out.int8(kind).varint(length).raw(array, offset, length);
    count++;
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
  }
}
