package dev.curia.testkit;

import dev.curia.replication.change.Position;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.model.Program;
import dev.curia.replication.platform.Notice;
import dev.curia.replication.server.Controls;
import dev.curia.replication.server.LiveCodec;
import dev.curia.replication.server.LiveMachine;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Requires that each command has the same outcome wherever it runs, and that codecs lose nothing.
 */
final class Comparison {
  private static final String ADVICE =
      ". A machine may depend only on the command and the state: not on a clock, chance, a field of its own or the order of a hash set";

  private final World world;

  /** By the command's nonce, which is the same wherever it runs. */
  private final Map<Long, Seen> outcomes = new HashMap<>();

  private final Map<Written, Seen> changes = new HashMap<>();

  private record Written(Position position, Key key) {}

  /** What one replica came to. It is put into words only if another differs. */
  private record Seen(String replica, Object compared, Supplier<String> text) {}

  Comparison(World world) {
    this.world = world;
  }

  /** Makes sure that a machine that reads the real clock gets another time from now on. */
  void letRealTimePass() {
    for (long start = System.currentTimeMillis(); System.currentTimeMillis() == start; ) {
      Thread.onSpinWait();
    }
  }

  <C, V, R> Program<C, V, R> checked(String replica, Program<C, V, R> program) {
    Codec<R> results = roundTripping(program.results(), "result");
    return new Program<>(
        new Checked<>(replica, program.machine(), results),
        roundTripping(program.commands(), "command"),
        program.values() instanceof LiveCodec
            ? program.values()
            : roundTripping(program.values(), "value"),
        results);
  }

  <V> Consumer<Notice> changesAt(String replica, Codec<V> values) {
    return notice -> {
      if (notice instanceof Notice.Changed changed) {
        byte[] bytes = changed.value();
        Seen here =
            new Seen(
                replica,
                bytes == null ? "removed" : ByteBuffer.wrap(bytes),
                () -> String.valueOf(changed.decode(values).value()));
        requireSame(
            changes.putIfAbsent(new Written(changed.position(), changed.key()), here),
            here,
            () -> "one command leaves the key '" + changed.key() + "' as");
      }
    };
  }

  private void requireSame(@Nullable Seen earlier, Seen here, Supplier<String> subject) {
    if (earlier != null && !earlier.compared.equals(here.compared)) {
      world.fail(
          "%s %s at %s, but %s at %s%s"
              .formatted(
                  subject.get(),
                  earlier.text.get(),
                  earlier.replica,
                  here.text.get(),
                  here.replica,
                  ADVICE),
          null);
    }
  }

  private <T> Codec<T> roundTripping(Codec<T> codec, String role) {
    return Codec.of(
        (value, out) -> {
          byte[] bytes = bytesOf(codec, value);
          requireRoundTrip(codec, value, bytes, role);
          out.raw(bytes, 0, bytes.length);
        },
        codec::decode);
  }

  private <T> void requireRoundTrip(Codec<T> codec, T value, byte[] bytes, String role) {
    try {
      T back = codec.decode(new Decoder(bytes));
      // A type that holds an array, or has no equals of its own, is not even equal to its copy.
      boolean isComparable = Objects.deepEquals(back, codec.decode(new Decoder(bytes)));
      if (!Arrays.equals(bytes, bytesOf(codec, back))) {
        world.fail(
            "the codec gives other bytes for the %s %s once it is read back".formatted(role, value),
            null);
      } else if (isComparable && !Objects.deepEquals(value, back)) {
        world.fail("the codec reads the %s %s back as %s".formatted(role, value, back), null);
      }
    } catch (RuntimeException e) {
      world.fail("the codec cannot read back the %s %s: %s".formatted(role, value, e), e);
    }
  }

  private static <T> byte[] bytesOf(Codec<T> codec, T value) {
    Encoder out = new Encoder();
    codec.encode(value, out);
    return out.toBytes();
  }

  private final class Checked<C, V, R> implements LiveMachine<C, V, R> {
    private final String replica;
    private final StateMachine<C, V, R> machine;
    private final Codec<R> results;

    Checked(String replica, StateMachine<C, V, R> machine, Codec<R> results) {
      this.replica = replica;
      this.machine = machine;
      this.results = results;
    }

    @Override
    public R apply(C command, State<V> state) {
      R result;
      try {
        result = machine.apply(command, state);
      } catch (RuntimeException e) {
        compare(command, state, new Seen(replica, e.getClass(), e::toString));
        throw e;
      }
      // A machine with controls may skip a result that nobody waits for.
      if (!(state instanceof Controls<?> controls) || controls.resultWanted()) {
        compare(command, state, new Seen(replica, encoded(result), () -> String.valueOf(result)));
      }
      return result;
    }

    private Object encoded(R result) {
      try {
        return ByteBuffer.wrap(bytesOf(results, result));
      } catch (RuntimeException e) {
        world.fail("the codec cannot write the result " + result + ": " + e, e);
        return e;
      }
    }

    private void compare(C command, State<V> state, Seen here) {
      requireSame(
          outcomes.putIfAbsent(state.nonce(), here),
          here,
          () -> "the command " + command + " gives");
    }

    @Override
    public Keys keys(C command) {
      return machine.keys(command);
    }

    @Override
    public int version() {
      return machine.version();
    }

    @Override
    public String name() {
      return machine.name();
    }

    @Override
    public int versionOf(C command) {
      return machine.versionOf(command);
    }

    @Override
    public void restored(StateView<V> state) {
      machine.restored(state);
    }

    @Override
    public long dataBytes() {
      return machine instanceof LiveMachine<?, ?, ?> counting ? counting.dataBytes() : 0;
    }
  }
}
