package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.Caller;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Steps;
import dev.curia.redis.machine.Terms;
import dev.curia.redis.machine.Unit;
import dev.curia.redis.machine.UnitKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.server.Room;
import dev.curia.replication.store.Access;
import dev.curia.replication.store.Moment;
import dev.curia.replication.store.Store;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The budget is only as good as its charges, so this holds them against what the JVM allocates. */
class GreedTest {
  private static final int BURSTS_PER_COMMAND = 3;

  /** Short-lived objects are not charged as memory, but come with some work. */
  private static final int BYTES_PER_WORK = 16;

  private static final long WORK = 5 * Cost.MILLISECOND;
  private static final long HEAP_BYTES = 64 << 20;

  private final Greed greed = new Greed(new Random(1), 256 << 10);
  private final RedisMachine machine = new RedisMachine();
  private final Store<Value> values = new Store<>();
  private long step;

  @Test
  void noCommandAllocatesMuchMoreThanItIsChargedFor() {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    run(List.of(List.of("eval", "return 'The engine is loaded once.'", "0")), Budget.MAX_WORK);
    for (int i = 0; i < 60; i++) {
      run(greed.filling(), Budget.MAX_WORK);
    }
    for (Command command : CommandTable.DATA.commands()) {
      run(greed.filling(), Budget.MAX_WORK);
      for (int i = 0; i < BURSTS_PER_COMMAND; i++) {
        Unit unit = unit(greed.of(command), WORK);
        long before = threads.getCurrentThreadAllocatedBytes();
        Outcome outcome = apply(unit);
        assertThat(threads.getCurrentThreadAllocatedBytes() - before)
            .as(command.name())
            .isLessThan(BYTES_PER_WORK * Math.min(outcome.work(), 2 * WORK) + (2 << 20));
        assertThat(new String(outcome.replies(), ISO_8859_1)).doesNotContain("internal error");
      }
    }
  }

  private void run(List<List<String>> burst, long work) {
    apply(unit(burst, work));
  }

  private static Unit unit(List<List<String>> burst, long work) {
    Steps steps = new Steps();
    for (List<String> words : burst) {
      Request request = Greed.request(words);
      try {
        steps.request(CommandTable.DATA.resolve(request), request);
      } catch (ErrorReply notForTheMachine) {
        // The siege sends those.
      }
    }
    Terms terms = new Terms(RedisMachine.VERSION, Terms.ALL_KEYS, work, 0);
    return Unit.of(
        new UnitKeys(() -> 0, _ -> false, _ -> false),
        steps,
        0,
        steps.size(),
        terms,
        Caller.UNKNOWN);
  }

  private Outcome apply(Unit unit) {
    long now = 1_800_000_000_000_000L + ++step * 1_000;
    long limit = HEAP_BYTES / 2;
    Room room = new Room(limit, HEAP_BYTES, Math.max(0, limit - machine.dataBytes()), 0, true);
    return machine.apply(
        unit, new Access<>(values, Keys.all(), new Moment(now, now, 2), step, true, () -> room));
  }
}
