package dev.curia.redis.machine;

import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.MalformedException;

/** Reads what {@link Steps} wrote, where it lies. */
final class StepReader {
  private final Request request;
  private final byte[] array;
  private final int start;
  private final int end;
  private int position;
  private int bodyStart;

  /** A reader that parses each request into this one. */
  StepReader(Request request, byte[] array, int offset, int length) {
    this.request = request;
    this.array = array;
    this.start = offset;
    this.end = offset + length;
    this.position = offset;
  }

  boolean hasNext() {
    return position < end;
  }

  /** Passes over a step, and returns its kind. */
  int next() {
    int kind = array[position];
    if (kind != Steps.REQUEST) {
      Decoder in = new Decoder(array, position + 1, end - position - 1);
      bodyStart = in.skip(in.count());
      position = end - in.remaining();
    } else if (request.parse(array, position, end)) {
      position += request.encodedLength();
    } else {
      throw new MalformedException("a stored request is cut short");
    }
    return kind;
  }

  /** The bytes of the last step, if it was no request. */
  Decoder body() {
    return new Decoder(array, bodyStart, position - bodyStart);
  }

  void copyAnswer(Reply reply) {
    reply.encoded(array, bodyStart, position - bodyStart);
  }

  int consumed() {
    return position - start;
  }
}
