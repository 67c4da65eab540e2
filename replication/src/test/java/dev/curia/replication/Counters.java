package dev.curia.replication;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;

/** Named counters. A few names make a command misbehave after it has changed its counter. */
final class Counters implements StateMachine<Counters.Add, Long, Long> {
  static final String THROWS = "throws";
  static final String STRAYS = "strays";

  @SuppressWarnings("ArrayRecordComponent")
  record Add(String name, long delta, byte[] padding) {
    static final Codec<Add> CODEC =
        Codec.of(
            (add, out) -> out.string(add.name).int64(add.delta).bytes(add.padding),
            in -> new Add(in.string(), in.int64(), in.bytes()));

    Add(String name, long delta) {
      this(name, delta, new byte[0]);
    }
  }

  static Replica.Builder<Add, Long, Long> builder() {
    return Replica.builder(new Counters()).codecs(Add.CODEC, Codec.LONG, Codec.LONG);
  }

  @Override
  public Keys keys(Add add) {
    return Keys.writing(add.name());
  }

  @Override
  public Long apply(Add add, State<Long> state) {
    long sum = state.getOrDefault(add.name(), 0L) + add.delta();
    state.put(add.name(), sum);
    if (add.name().equals(THROWS)) {
      throw new ArithmeticException("refused");
    } else if (add.name().equals(STRAYS)) {
      state.put("undeclared", 1L);
    }
    return sum;
  }
}
