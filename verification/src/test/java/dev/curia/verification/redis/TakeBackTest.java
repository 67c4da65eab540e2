package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.command.Caller;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Steps;
import dev.curia.redis.machine.Terms;
import dev.curia.redis.machine.Unit;
import dev.curia.redis.machine.UnitKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.server.LiveCodec;
import dev.curia.replication.server.Room;
import dev.curia.replication.store.Access;
import dev.curia.replication.store.Moment;
import dev.curia.replication.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Every command, stopped at any point, leaves nothing behind. Nor does it disturb a checkpoint. */
class TakeBackTest {
  private static final LiveCodec<Value> CODEC = RedisMachine.VALUE_CODEC;
  private static final int TRANSACTIONS = 6_000;

  private final Random random = new Random(3);
  private final RedisMachine machine = new RedisMachine();
  private final Store<Value> values = new Store<>();
  private final RedisMachine silent = new RedisMachine();
  private final Store<Value> silentValues = new Store<>();
  private long step;

  @Test
  void aTransactionThatRunsOutAnywhereChangesNothing() {
    CommandGenerator generator = CommandGenerator.everything(random);
    Set<Command> takenBack = new HashSet<>();
    for (step = 1; step <= TRANSACTIONS; step++) {
      List<Command> commands = new ArrayList<>();
      Steps steps = transaction(generator, commands);
      Map<Key, String> before = encoded(values);
      List<Object> counts = counts(machine);
      Map<Key, LiveCodec.Pieces> frozen = new HashMap<>();
      values.scan(0, Integer.MAX_VALUE, (key, value) -> frozen.put(key, CODEC.split(value)));
      for (long work = 50;
          run(steps, work) == Outcome.Stop.WORK;
          work += 1 + random.nextInt((int) work / 2)) {
        assertThat(encoded(values))
            .as("after %d of %s", work, commands.stream().map(Command::name).toList())
            .isEqualTo(before);
        assertThat(counts(machine)).isEqualTo(counts);
        takenBack.addAll(commands);
      }
      frozen.forEach(
          (key, pieces) -> assertThat(encoded(assembled(pieces))).isEqualTo(before.get(key)));
      assertThat(encoded(silentValues)).isEqualTo(encoded(values));
      RedisMachine restored = new RedisMachine();
      restored.restored(access(copy(values), true));
      assertThat(counts(machine)).isEqualTo(counts(restored));
    }
    assertThat(takenBack).containsAll(CommandTable.DATA.commands());
  }

  private static Steps transaction(CommandGenerator generator, List<Command> commands) {
    Steps queued = new Steps();
    while (commands.size() < 5) {
      Request request =
          Request.of(generator.next().stream().map(word -> word.getBytes(ISO_8859_1)).toList());
      try {
        Command command = CommandTable.DATA.resolve(request);
        queued.request(command, request);
        commands.add(command);
      } catch (ErrorReply notForTheMachine) {
        // Draw another.
      }
    }
    Steps steps = new Steps();
    steps.transaction(Map.of(), queued);
    return steps;
  }

  /** A replica that builds no reply, and holds no frozen values, must stop at the same point. */
  private Outcome.Stop run(Steps steps, long work) {
    Terms terms = new Terms(RedisMachine.VERSION, Terms.ALL_KEYS, work, 0);
    Unit unit =
        Unit.of(
            new UnitKeys(() -> 0, _ -> false, _ -> false),
            steps,
            0,
            steps.size(),
            terms,
            Caller.UNKNOWN);
    silent.apply(unit, access(silentValues, false));
    Outcome outcome = machine.apply(unit, access(values, true));
    assertThat(new String(outcome.replies(), ISO_8859_1)).doesNotContain("internal error");
    assertThat(counts(silent)).isEqualTo(counts(machine));
    return outcome.stop();
  }

  private State<Value> access(Store<Value> store, boolean wanted) {
    long now = 1_800_000_000_000_000L + step * 50_000;
    return new Access<>(
        store, Keys.all(), new Moment(now, now, 2), step, wanted, () -> Room.UNLIMITED);
  }

  private static List<Object> counts(RedisMachine of) {
    KeyspaceStats census = of.census();
    return List.of(
        census.usedBytes(),
        census.firstVersionBytes(),
        census.keys(),
        census.keys(1),
        census.expiringKeys(0),
        census.scripts(),
        of.settings().names(""),
        new TreeSet<>(census.expiredBefore(Long.MAX_VALUE, Integer.MAX_VALUE)));
  }

  private static Value assembled(LiveCodec.Pieces pieces) {
    LiveCodec.Assembly<Value> assembly = CODEC.assemble();
    for (byte[] piece = pieces.next(); piece != null; piece = pieces.next()) {
      assembly.add(piece);
    }
    pieces.close();
    return assembly.finish();
  }

  private static Store<Value> copy(Store<Value> store) {
    Store<Value> copy = new Store<>();
    encoded(store)
        .forEach(
            (key, text) -> copy.put(key, CODEC.decode(new Decoder(text.getBytes(ISO_8859_1)))));
    return copy;
  }

  private static Map<Key, String> encoded(Store<Value> store) {
    Map<Key, String> found = new TreeMap<>();
    store.scan(0, Integer.MAX_VALUE, (key, value) -> found.put(key, encoded(value)));
    return found;
  }

  private static String encoded(Value value) {
    Encoder out = new Encoder();
    CODEC.encode(value, out);
    return new String(out.toBytes(), ISO_8859_1);
  }
}
