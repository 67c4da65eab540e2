package dev.curia.verification.simulator;

import dev.curia.redis.data.Value;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.server.LiveCodec;
import java.util.Arrays;

/**
 * The stored form of Redis values, less one run of zeros. A unit stops only after megabytes, which
 * the simulator's tiny chunks would take too long to copy.
 */
final class SparseValues implements LiveCodec<Value> {
  private static final int HEAD_BYTES = 32;
  private static final byte[] ZEROS = new byte[5 << 20];

  /** With its zeros left out, any value is small enough to be written whole. */
  @Override
  public long heapBytes(Value value) {
    return 0;
  }

  @Override
  public Pieces split(Value value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Assembly<Value> assemble() {
    return RedisMachine.VALUE_CODEC.assemble();
  }

  @Override
  public void encode(Value value, Encoder out) {
    Encoder whole = new Encoder((int) value.bytes() + HEAD_BYTES);
    RedisMachine.VALUE_CODEC.encode(value, whole);
    byte[] array = whole.array();
    int head = Math.min(HEAD_BYTES, whole.size());
    int zeros = Math.max(0, Arrays.mismatch(array, head, whole.size(), ZEROS, 0, ZEROS.length));
    out.bytes(Arrays.copyOf(array, head)).varint(zeros);
    out.bytes(Arrays.copyOfRange(array, head + zeros, whole.size()));
  }

  @Override
  public Value decode(Decoder in) {
    byte[] head = in.bytes();
    int zeros = (int) in.varint();
    byte[] tail = in.bytes();
    byte[] whole = Arrays.copyOf(head, head.length + zeros + tail.length);
    System.arraycopy(tail, 0, whole, head.length + zeros, tail.length);
    return RedisMachine.VALUE_CODEC.decode(new Decoder(whole));
  }
}
