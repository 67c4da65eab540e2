package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.command.Caller;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.data.Value;
import dev.curia.redis.key.StoredKeys;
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
import dev.curia.replication.server.Room;
import dev.curia.replication.store.Access;
import dev.curia.replication.store.Moment;
import dev.curia.replication.store.Store;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * When a unit runs, replicas agree on its declared keys and on nothing else. So each request runs
 * on two machines that differ in all the rest: other keys, their counts, and how each value is laid
 * out.
 */
class DeclaredKeysTest {
  private static final int REQUESTS = 30_000;
  private static final Value BALLAST =
      RedisMachine.VALUE_CODEC.decode(
          new Decoder(new Encoder().int8(1).int8(1).bytes(new byte[5 << 20]).toBytes()));

  private final RedisMachine machine = new RedisMachine();
  private final RedisMachine stranger = new RedisMachine();
  private final Store<Value> values = new Store<>();
  private long step;

  private record Result(
      String replies, int consumedBytes, long work, Map<Key, String> declaredValues) {}

  @Test
  void noCommandDependsOnWhatItDoesNotDeclare() {
    CommandGenerator generator = CommandGenerator.everything(new Random(1));
    Set<Command> tried = new HashSet<>();
    for (step = 0; step < REQUESTS; step++) {
      List<String> words = generator.next();
      Request request = request(words);
      Command command;
      try {
        command = CommandTable.DATA.resolve(request);
      } catch (ErrorReply notForTheMachine) {
        continue;
      }
      compare(words, unit(command, request));
      tried.add(command);
    }
    assertThat(tried).containsAll(CommandTable.DATA.commands());
  }

  private void compare(List<String> words, Unit unit) {
    Keys keys = machine.keys(unit);
    Store<Value> others = new Store<>();
    declared(values, keys).forEach((key, encoded) -> others.put(key, decode(encoded)));
    // Every command reads the settings, which only one that declares all keys can change.
    declared(values, Keys.reading(StoredKeys.SETTINGS))
        .forEach((key, encoded) -> others.put(key, decode(encoded)));
    if (!keys.isAll()) {
      others.put(Key.of("ballast"), BALLAST);
    }
    stranger.restored(access(others, Keys.all()));
    Result result = run(machine, unit, values);
    assertThat(result.replies).as("%s", words).doesNotContain("internal error");
    assertThat(run(stranger, unit, others)).as("%s among other keys", words).isEqualTo(result);
  }

  /** A second step shows whether the unit stops after the first. */
  private Unit unit(Command command, Request request) {
    UnitKeys footprint =
        new UnitKeys(() -> Integer.MAX_VALUE, key -> values.get(key) != null, machine::strays);
    command.keys().declare(request, footprint);
    Steps steps = new Steps();
    steps.request(command, request);
    steps.request(command, request(List.of("ping")));
    return Unit.of(
        footprint,
        steps,
        0,
        steps.size(),
        new Terms(RedisMachine.VERSION, 0, Budget.MAX_WORK, 0),
        Caller.UNKNOWN);
  }

  private Result run(RedisMachine on, Unit unit, Store<Value> store) {
    Keys keys = on.keys(unit);
    Outcome outcome = on.apply(unit, access(store, keys));
    return new Result(
        new String(outcome.replies(), ISO_8859_1),
        outcome.consumedBytes(),
        outcome.work(),
        declared(store, keys));
  }

  private State<Value> access(Store<Value> store, Keys keys) {
    long now = 1_800_000_000_000_000L + step * 10_000;
    return new Access<>(store, keys, new Moment(now, now, 1), step, true, () -> Room.UNLIMITED);
  }

  private static Map<Key, String> declared(Store<Value> store, Keys keys) {
    Map<Key, String> found = new TreeMap<>();
    store.scan(
        0,
        Integer.MAX_VALUE,
        (key, value) -> {
          if (keys.mayRead(key)) {
            Encoder out = new Encoder();
            RedisMachine.VALUE_CODEC.encode(value, out);
            found.put(key, new String(out.toBytes(), ISO_8859_1));
          }
        });
    return found;
  }

  private static Value decode(String encoded) {
    return RedisMachine.VALUE_CODEC.decode(new Decoder(encoded.getBytes(ISO_8859_1)));
  }

  private static Request request(List<String> words) {
    return Request.of(words.stream().map(word -> word.getBytes(ISO_8859_1)).toList());
  }
}
