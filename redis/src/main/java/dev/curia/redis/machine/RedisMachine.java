package dev.curia.redis.machine;

import static dev.curia.redis.command.Command.Flag.GROWS;

import dev.curia.redis.command.Block;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Call.Origin;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.CommandTable;
import dev.curia.redis.command.Execution;
import dev.curia.redis.data.Census;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.Listener;
import dev.curia.redis.data.Value;
import dev.curia.redis.data.ValueCodec;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnknownCommandException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs units of Redis requests. It keeps indexes of its state, so each replica needs its own. */
public final class RedisMachine implements StateMachine<Unit, Value, Outcome> {
  /** The stored form of values. Those of commands and results are in their own classes. */
  public static final Codec<Value> VALUE_CODEC = new ValueCodec();

  private static final Logger LOG = LoggerFactory.getLogger(RedisMachine.class);

  /** A unit stops at this weight of replies, and its connection sends the rest when it has room. */
  private static final int UNIT_REPLY_WEIGHT = 4 << 20;

  /** It also stops at this much new data, so that its proposer looks at the memory again. */
  private static final int UNIT_GROWTH_BYTES = 4 << 20;

  /** A transaction cannot stop, and a few short requests could fill every replica's heap. */
  private static final int TRANSACTION_GROWTH_BYTES = 128 << 20;

  private final long maxMemoryBytes;
  private final Keyspace keyspace = new Keyspace();
  private final Request request = new Request();
  private final Reply reply = new Reply(error -> keyspace.listener().failed(error));
  private final Lookahead lookahead = new Lookahead();
  private final Execution execution;
  private final Call call;
  private List<Long> watchMarks = List.of();
  private long unorderedReads;
  private boolean memoryFull;

  /** Replicas differ in their totals, but agree on what one unit adds to them. */
  private long usedBytesAtStart;

  /** A machine whose replica refuses new data past this estimate of its size. */
  public RedisMachine(long maxMemoryBytes) {
    this.maxMemoryBytes = maxMemoryBytes;
    execution = new Execution(keyspace, maxMemoryBytes);
    call = new Call(execution, request, reply);
  }

  public long maxMemoryBytes() {
    return maxMemoryBytes;
  }

  @Override
  public long dataBytes() {
    return census().usedBytes();
  }

  public Census census() {
    return keyspace.census();
  }

  public void listen(Listener listener) {
    keyspace.listen(listener);
  }

  @Override
  public Keys keys(Unit unit) {
    return unit.keys();
  }

  @Override
  public void restored(StateView<Value> state) {
    keyspace.restored(state);
  }

  @Override
  public Outcome apply(Unit unit, State<Value> state) {
    keyspace.open(state);
    execution.start(unit.keys(), unit.memoryFull(), state.nonce());
    return run(unit, state, state.resultWanted());
  }

  /** Runs a unit of reads outside the order. It gets nowhere if it has to be ordered after all. */
  public Outcome read(Unit unit, StateView<Value> state) {
    keyspace.openForReading(state);
    execution.start(Keys.none(), false, state.nowMicros() * 31 + unorderedReads++);
    try {
      return run(unit, state, true);
    } catch (Keyspace.NeedsOrdering expiredKey) {
      return Outcome.UNWANTED;
    }
  }

  private Outcome run(Unit unit, StateView<Value> state, boolean wanted) {
    reply.reset(2 * UNIT_REPLY_WEIGHT);
    reply.mute(!wanted);
    reply.resp3(unit.resp3());
    watchMarks = List.of();
    memoryFull = unit.memoryFull();
    usedBytesAtStart = census().usedBytes();
    StepReader steps = new StepReader(request, unit.array, unit.offset, unit.length);
    int consumed = 0;
    int prefetched = 0;
    Block block = null;
    while (block == null && steps.hasNext() && !hasDoneEnough()) {
      // The first step goes without, since most units have no other.
      if (consumed > 0 && consumed >= prefetched) {
        prefetched = lookahead.prefetch(unit, consumed, state);
      }
      int replyStart = reply.out().size();
      reply.startLimit();
      block = step(steps, Origin.CLIENT);
      reply.endLimit(replyStart);
      consumed = block == null ? steps.consumed() : consumed;
    }
    return wanted
        ? new Outcome(reply.out().toBytes(), consumed, block, watchMarks)
        : Outcome.UNWANTED;
  }

  private boolean hasDoneEnough() {
    return reply.weight() >= UNIT_REPLY_WEIGHT
        || growthBytes() >= UNIT_GROWTH_BYTES
        || execution.isSpent();
  }

  private long growthBytes() {
    return census().usedBytes() - usedBytesAtStart;
  }

  private @Nullable Block step(StepReader steps, Origin origin) {
    int kind = steps.next();
    switch (kind) {
      case Steps.REQUEST -> {
        return request(origin);
      }
      case Steps.ANSWER -> steps.copyAnswer(reply);
      case Steps.TRANSACTION -> transaction(steps.body());
      case Steps.WATCH -> watch(steps.body());
      case Steps.RECLAIM -> reclaim(steps.body());
      default -> throw new UnknownCommandException("a step is of the unknown kind " + kind);
    }
    return null;
  }

  private @Nullable Block request(Origin origin) {
    int replyStart = reply.out().size();
    Command command = resolve();
    try {
      if (command.has(GROWS) && (memoryFull || growthBytes() > TRANSACTION_GROWTH_BYTES)) {
        reply.error(
            memoryFull
                ? ErrorReply.outOfMemory().text()
                : "OOM the transaction has added its limit of 128 MiB");
        return null;
      }
      return call.run(command, origin);
    } catch (Keyspace.NeedsOrdering expiredKey) {
      throw expiredKey;
    } catch (RuntimeException bug) {
      // Were it to escape, the library would undo the unit's puts but not its edits or the census.
      LOG.error("A command failed unexpectedly; please report this", bug);
      reply.out().truncate(replyStart);
      reply.error("ERR internal error, which the replica has logged");
      return null;
    }
  }

  /** Its proposer has resolved the request before, so a failure here means another release. */
  private Command resolve() {
    try {
      return CommandTable.DATA.resolve(request);
    } catch (ErrorReply unknown) {
      throw new UnknownCommandException(unknown.text());
    }
  }

  private void transaction(Decoder in) {
    boolean unchanged = true;
    for (int watched = in.count(); watched > 0; watched--) {
      unchanged &= keyspace.stillHasMark(Unit.decodeKey(in), in.int64());
    }
    if (!unchanged) {
      reply.nilArray();
      return;
    }
    int count = in.count();
    int length = in.remaining();
    int start = in.skip(length);
    if (memoryFull && anyGrows(new StepReader(request, in.array(), start, length))) {
      reply.error("EXECABORT Transaction discarded because of: " + ErrorReply.outOfMemory().text());
      return;
    }
    reply.array(count);
    StepReader queued = new StepReader(request, in.array(), start, length);
    while (queued.hasNext()) {
      step(queued, Origin.TRANSACTION);
    }
  }

  private boolean anyGrows(StepReader steps) {
    while (steps.hasNext()) {
      if (steps.next() == Steps.REQUEST && resolve().has(GROWS)) {
        return true;
      }
    }
    return false;
  }

  private void watch(Decoder in) {
    watchMarks = new ArrayList<>();
    for (int keys = in.count(); keys > 0; keys--) {
      watchMarks.add(keyspace.watch(Unit.decodeKey(in), execution.nonce() | 1));
    }
    reply.ok();
  }

  private void reclaim(Decoder in) {
    int length = in.remaining();
    keyspace.find(Key.wrap(in.array(), in.skip(length), length));
  }
}
