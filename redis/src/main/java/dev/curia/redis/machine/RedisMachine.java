package dev.curia.redis.machine;

import static dev.curia.redis.command.Command.Flag.GROWS;
import static dev.curia.redis.command.Command.Flag.READS;

import dev.curia.redis.acl.Users;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.OverBudget;
import dev.curia.redis.command.BlockingWait;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Call.Origin;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.FirstVersion;
import dev.curia.redis.command.NeedsAllKeys;
import dev.curia.redis.command.Observer;
import dev.curia.redis.command.UnitContext;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.data.Settings;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.data.ValueCodec;
import dev.curia.redis.events.KeyspaceListener;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.machine.Outcome.Stop;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnknownCommandException;
import dev.curia.replication.server.Controls;
import dev.curia.replication.server.LiveCodec;
import dev.curia.replication.server.LiveMachine;
import dev.curia.replication.server.Room;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs units of Redis requests. It keeps indexes of its state, so each replica needs its own. */
public final class RedisMachine implements LiveMachine<Unit, Value, Outcome> {
  /** The stored form of values. Those of commands and results are in their own classes. */
  public static final LiveCodec<Value> VALUE_CODEC = new ValueCodec();

  /**
   * Version 2 holds each request to a {@link Budget} and to the room that the cluster has, and has
   * more commands.
   */
  public static final int VERSION = 2;

  private static final String ABORTED = "EXECABORT Transaction discarded because of: ";
  private static final Logger LOG = LoggerFactory.getLogger(RedisMachine.class);

  /** A unit stops at this weight of replies, and its connection sends the rest when it has room. */
  private static final int UNIT_REPLY_WEIGHT = 4 << 20;

  /** What a read may cost in a unit that writes, beyond its own bytes. */
  private static final long READ_WORK = 100 * Cost.MICROSECOND;

  /** A request's working memory is this part of the smallest member's heap. */
  private static final int HEAP_PER_WORKING_BYTE = 6;

  private final Budget budget = new Budget();
  private final Keyspace keyspace = new Keyspace(budget);
  private final Request request = new Request(budget);
  private final Reply reply = new Reply(error -> keyspace.listener().failed(error), budget);
  private final Prefetcher lookahead = new Prefetcher();
  private final UnitContext execution = new UnitContext(keyspace);
  private final Call call = new Call(execution, request, reply);
  private Status.Memory memory = Status.Memory.UNLIMITED;
  private List<Long> watchMarks = List.of();
  private @Nullable BlockingWait block;
  private @Nullable FirstVersion firstVersion;
  private long unorderedReads;
  private Observer observer = Observer.NONE;

  /** The database that the step in hand began in. */
  private int database;

  /** Tells what this replica knows of the cluster's memory, for what no other replica runs. */
  public void observe(Status.Memory latest) {
    memory = latest;
  }

  /** The working memory of one request. */
  public static long workingBytes(long heapBytes) {
    return heapBytes / HEAP_PER_WORKING_BYTE;
  }

  /** The last turn that a heavy unit has taken in this state. */
  public static long turn(StateView<Value> state) {
    return state.get(StoredKeys.TURN) instanceof StringValue last
        ? new Decoder(last.toBytes(Budget.NONE)).int64()
        : 0;
  }

  @Override
  public int version() {
    return VERSION;
  }

  @Override
  public int versionOf(Unit unit) {
    return unit.terms.version();
  }

  @Override
  public long dataBytes() {
    return census().usedBytes();
  }

  public KeyspaceStats census() {
    return keyspace.census();
  }

  public void listen(KeyspaceListener listener, Observer commands) {
    keyspace.listen(listener);
    observer = commands;
  }

  /** The settings as far as this replica has run. */
  public Settings settings() {
    return keyspace.settings();
  }

  /** The users as far as this replica has run. */
  public Users users() {
    return execution.users;
  }

  /** Whether the script of this key has lately reached beyond its keys. */
  public boolean strays(Key script) {
    return execution.scripts.strays(script);
  }

  @Override
  public long hiddenKeys() {
    return census().hiddenKeys();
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
    if (unit.terms.has(Terms.READS_ONLY)) {
      return Controls.of(state).resultWanted()
          ? read(unit, state, state.nonce())
          : Outcome.UNWANTED;
    }
    keyspace.open(state);
    budget.start(Controls.of(state)::pulse);
    if (unit.terms.takesTurn() && !takeTurn(unit, state)) {
      return new Outcome(List.of(), 0, null, List.of(), Stop.TURN, 0, unit.caller.database());
    }
    // Version 1 has no limit in the log, and only CONFIG GET shows this one.
    Room room = unit.terms.version() == 1 ? localRoom(Room.NO_LIMIT) : Controls.of(state).room();
    execution.start(unit.keys(), state.nonce(), room, unit.caller);
    return run(unit, state, room, Controls.of(state).resultWanted());
  }

  /** Runs a unit of reads outside the order. It stops at one that has to be ordered after all. */
  public Outcome read(Unit unit, StateView<Value> state) {
    return read(unit, state, state.nowMicros() * 31 + unorderedReads++);
  }

  private Outcome read(Unit unit, StateView<Value> state, long nonce) {
    Room room = localRoom(0);
    keyspace.openForReading(state);
    budget.start(Controls.of(state)::pulse);
    execution.start(Keys.none(), nonce, room, unit.caller);
    return run(unit, state, room, true);
  }

  private Room localRoom(long freeBytes) {
    return new Room(memory.limitBytes(), memory.heapBytes(), freeBytes, 0, true);
  }

  /** It goes to a unit whose proposer had run the last one, and so has rested since. */
  private boolean takeTurn(Unit unit, State<Value> state) {
    if (turn(state) != unit.terms.turn()) {
      return false;
    }
    keyspace.begin(false);
    byte[] nonce = new Encoder().int64(state.nonce()).toBytes();
    keyspace.setString(StoredKeys.TURN, nonce, 0, nonce.length, Value.FOREVER);
    keyspace.commit();
    return true;
  }

  private Outcome run(Unit unit, StateView<Value> state, Room room, boolean wanted) {
    Terms terms = unit.terms;
    if (terms.has(Terms.HEAVY)) {
      keyspace.listener().heavyBegins();
    }
    firstVersion =
        terms.version() == 1 ? execution.asFirstVersion(terms.has(Terms.MEMORY_FULL)) : null;
    reply.reset(Integer.MAX_VALUE);
    reply.mute(!wanted);
    execution.observer = observer.of(unit.caller, wanted);

    reply.resp3(terms.has(Terms.RESP3));
    watchMarks = List.of();
    block = null;
    StepReader steps = new StepReader(request, unit.array, unit.offset, unit.length);
    int consumed = 0;
    int prefetched = 0;
    Stop stop = Stop.NONE;
    while (stop == Stop.NONE && block == null && steps.hasNext() && !hasDoneEnough(terms)) {
      // The first step goes without, since most units have no other.
      if (consumed > 0 && consumed >= prefetched) {
        prefetched = lookahead.prefetch(unit, consumed, state);
      }
      stop = attempt(steps, terms, room, Controls.of(state), consumed == 0);
      consumed = stop == Stop.NONE && block == null ? steps.consumed() : consumed;
    }
    if (terms.has(Terms.HEAVY)) {
      keyspace.listener().heavyRan(budget.work());
    }
    request.release();
    lookahead.release();
    return wanted
        ? new Outcome(
            reply.take(), consumed, block, watchMarks, stop, budget.work(), execution.database)
        : Outcome.UNWANTED;
  }

  private boolean hasDoneEnough(Terms terms) {
    return reply.weight() >= UNIT_REPLY_WEIGHT
        || (firstVersion == null ? budget.work() > terms.work() : firstVersion.hasDoneEnough());
  }

  /**
   * Runs one step whole, or takes it back. Then it has an error for a reply, or else a reason to
   * stop.
   */
  private Stop attempt(
      StepReader steps, Terms terms, Room room, Controls<Value> controls, boolean isFirst) {
    int kind = steps.next();
    Command command = kind == Steps.REQUEST ? resolve() : null;
    long workLimit = terms.work();
    if (command != null
        && command.has(READS)
        && !terms.has(Terms.READS_ONLY)
        && !(isFirst && terms.has(Terms.EXPIRES))) {
      workLimit = Math.min(workLimit, budget.work() + READ_WORK + request.encodedLength());
    }
    if (firstVersion == null) {
      long workingBytes = workingBytes(room.heapBytes());
      budget.allow(workLimit, workingBytes);
      // Room that the data does not use yet lets one request add more of it.
      budget.spare(Math.max(0, Math.min(workingBytes, execution.freeBytes() / 2)));
    }
    int replyStart = reply.size();
    long usedBytes = census().usedBytes();
    keyspace.begin(firstVersion == null);
    execution.beginRequest();
    database = execution.database;

    try {
      reply.startLimit();
      step(kind, command, steps, Origin.CLIENT);
      reply.endLimit(replyStart);
    } catch (OverBudget over) {
      if (over.isOfWork() && (workLimit < terms.work() || !terms.has(Terms.HEAVY))) {
        return takeBack(replyStart, workLimit < terms.work() ? Stop.READ : Stop.WORK);
      }
      return over.isOfWork() || room.isExact()
          ? refuse(replyStart, over.error())
          : takeBack(replyStart, Stop.ROOM);
    } catch (Keyspace.NeedsOrdering expiredKey) {
      return takeBack(replyStart, Stop.EXPIRY);
    } catch (NeedsAllKeys undeclared) {
      return takeBack(replyStart, Stop.KEYS);
    }
    if (census().usedBytes() <= usedBytes || execution.fits(0)) {
      keyspace.commit();
      controls.noteStored(budget.keptBytes());
      execution.observer.settled(true);

      return Stop.NONE;
    } else if (!room.isExact()) {
      return takeBack(replyStart, Stop.ROOM);
    }
    controls.noteRefusal();
    return refuse(
        replyStart, (kind == Steps.TRANSACTION ? ABORTED : "") + ErrorReply.outOfMemory().text());
  }

  private Stop takeBack(int replyStart, Stop why) {
    budget.allow(Budget.NO_LIMIT, Budget.NO_LIMIT);
    keyspace.rollBack();
    execution.database = database;
    execution.observer.settled(why == Stop.NONE);

    reply.truncate(replyStart);
    reply.startLimit();
    watchMarks = List.of();
    block = null;
    return why;
  }

  private Stop refuse(int replyStart, String error) {
    Stop none = takeBack(replyStart, Stop.NONE);
    reply.error(error);
    return none;
  }

  private void step(int kind, @Nullable Command command, StepReader steps, Origin origin) {
    switch (kind) {
      case Steps.REQUEST -> request(command == null ? resolve() : command, origin);
      case Steps.ANSWER -> steps.copyAnswer(reply);
      case Steps.TRANSACTION -> transaction(steps.body());
      case Steps.WATCH -> watch(steps.body());
      case Steps.RECLAIM -> reclaim(steps.body());
      case Steps.REGISTER -> register(steps.body());

      default -> throw new UnknownCommandException("a step is of the unknown kind " + kind);
    }
  }

  private void request(Command command, Origin origin) {
    int replyStart = reply.size();
    String refusal = firstVersion != null && command.has(GROWS) ? firstVersion.refusal() : null;
    if (refusal != null) {
      reply.error(refusal);
      return;
    }
    try {
      block = call.run(command, origin);
    } catch (OverBudget | Keyspace.NeedsOrdering | NeedsAllKeys ofWholeStep) {
      throw ofWholeStep;
    } catch (RuntimeException bug) {
      // Were it to escape, the library would undo the unit's puts but not its edits or the census.
      LOG.error("A command failed unexpectedly; please report this", bug);
      reply.truncate(replyStart);
      reply.error("ERR internal error, which the replica has logged");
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
    if (firstVersion != null
        && firstVersion.isMemoryFull()
        && anyGrows(new StepReader(request, in.array(), start, length))) {
      reply.error(ABORTED + ErrorReply.outOfMemory().text());
      return;
    }
    reply.array(count);
    StepReader queued = new StepReader(request, in.array(), start, length);
    while (queued.hasNext()) {
      step(queued.next(), null, queued, Origin.TRANSACTION);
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
    keyspace.reclaim(Key.wrap(in.array(), in.skip(length), length));
  }

  /** It may use the reserve, since a full cluster must still let clients subscribe. */
  private void register(Decoder in) {
    execution.noteWrite(false);
    reply.flag(Registration.run(in, execution.subscribers, keyspace.listener()));
  }
}
