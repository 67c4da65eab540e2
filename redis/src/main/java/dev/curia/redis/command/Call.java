package dev.curia.redis.command;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.Scratch;
import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.ListValue;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One command as it runs: its arguments, the data, and where its reply goes. A command checks all
 * that can fail before it changes anything or starts its reply. It need not mind the {@link
 * Budget}: what it calls makes the charges, and a request that passes it is taken back whole.
 */
public final class Call {
  /** Where a command comes from. */
  public enum Origin {
    CLIENT,
    TRANSACTION,
    SCRIPT
  }

  public final UnitContext execution;
  public final Keyspace db;
  public final Budget budget;
  public final Request args;
  public final Reply reply;
  public Origin origin = Origin.CLIENT;
  private @Nullable BlockingWait block;

  public Call(UnitContext execution, Request args, Reply reply) {
    this.execution = execution;
    this.db = execution.keyspace;
    this.budget = execution.budget;
    this.args = args;
    this.reply = reply;
  }

  /** Runs the command on the present arguments, and returns what it waits for, if it blocks. */
  public @Nullable BlockingWait run(Command command, Origin from) {
    origin = from;
    block = null;
    budget.spend(
        Cost.REQUEST
            + (long) Cost.ARGUMENT * args.count()
            + args.encodedLength() / Cost.BYTES_PER_UNIT);
    if (command.has(Command.Flag.WRITES)) {
      execution.noteWrite(command.has(Command.Flag.GROWS));
    }
    long borrowed = budget.borrowedBytes();
    ErrorReply error = execution.refusal(command, args, from);
    error = error == null ? observed(command) : error;
    if (error != null) {
      budget.spend(Cost.MICROSECOND / 2);
      reply.error(error.text());
    }
    // A script has yet to read the reply.
    if (from != Origin.SCRIPT) {
      budget.giveBack(borrowed);
    }
    db.afterCommand();
    return block;
  }

  /** Returns the error that the command ends with, if any. */
  private @Nullable ErrorReply observed(Command command) {
    Observer observer = execution.observer;
    long begun = observer.begins(command, this);
    Observer.Ending ending = Observer.Ending.CUT_SHORT;
    try {
      ((Command.DataAction) command.action()).run(this);
      ending = block == null ? Observer.Ending.DONE : Observer.Ending.BLOCKED;
      return null;
    } catch (ErrorReply error) {
      ending = Observer.Ending.FAILED;
      return error;
    } finally {
      observer.ended(command, this, begun, ending);
    }
  }

  /** The stored key that an argument names. */
  public Key key(int index) {
    return KeySpec.key(execution.database, args, index);
  }

  /** An argument as the name of a member, valid during this call. */
  public Key name(int index) {
    return Key.wrap(args.array(), args.start(index), args.length(index));
  }

  /** Refuses any argument from this place on. */
  public void expectEnd(int index) {
    if (args.count() > index) {
      throw ErrorReply.syntax();
    }
  }

  /** Refuses a request that ends before this place. */
  public void expectArguments(int lastIndex) {
    if (args.count() <= lastIndex) {
      throw ErrorReply.syntax();
    }
  }

  /** Counts elements gone through, for {@link FirstVersion} alone. */
  public void tally(long elements) {
    execution.firstVersion.elements += elements;
  }

  /** An empty list for this command's own use. */
  public <T> List<T> list() {
    return Scratch.list(budget);
  }

  /** An empty map for this command's own use. */
  public <K, V> Map<K, V> map() {
    return Scratch.map(budget);
  }

  /** Reads a timeout in seconds. */
  public long timeoutMillis(int index) {
    double millis = args.real(index, "ERR timeout is not a float or out of range") * 1000;
    if (millis < 0) {
      throw new ErrorReply("ERR timeout is negative");
    }
    if (millis >= (double) (Long.MAX_VALUE - db.nowMillis())) {
      throw new ErrorReply("ERR timeout is out of range");
    }
    return (long) Math.ceil(millis);
  }

  /** Waits for the keys at these places, or gives up at once in a transaction or script. */
  public void block(
      int firstKey, int lastKey, Class<? extends CollectionValue> type, long timeoutMillis) {
    if (origin != Origin.CLIENT) {
      reply.nilArray();
      return;
    }
    List<Key> keys = list();
    for (int i = firstKey; i <= lastKey; i++) {
      budget.keep(BlockingWait.bytes(args.length(i)));
      keys.add(key(i).copy());
    }
    block = new BlockingWait(keys, new BlockingWait.Element(type), timeoutMillis, null, null);
  }

  /** Waits. Only a command that comes straight from its client may. */
  public void block(BlockingWait wait) {
    budget.keep(wait.bytes());
    block = wait;
  }

  /** Waits for a list at the first key, to move an element of it to the second. */
  public void blockMove(long timeoutMillis) {
    block =
        new BlockingWait(
            List.of(key(1).copy()),
            new BlockingWait.Element(ListValue.class),
            timeoutMillis,
            key(2).copy(),
            null);
  }

  /** Replies with an argument. */
  public void echo(int index) {
    reply.bulk(args.array(), args.start(index), args.length(index));
  }

  /** Reads the number of a database. Version 1 has only the first. */
  public int database(int index) {
    long database = args.integer(index);
    if (database != (int) database) {
      throw Request.outOfRange(Integer.MIN_VALUE, Integer.MAX_VALUE);
    } else if (database < 0 || database >= (execution.isFirstVersion ? 1 : StoredKeys.DATABASES)) {
      throw new ErrorReply("ERR DB index is out of range");
    }
    return (int) database;
  }
}
