package dev.curia.replication.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.Room;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownCommandException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.store.Moment;
import dev.curia.replication.store.Table;
import dev.curia.replication.store.Transaction;
import dev.curia.replication.store.UnwritableValueException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Runs batches on the state machine. The proposer too runs what it decodes from the batch, so all
 * replicas run the very same command.
 */
final class Applier<C, V, R> {
  private static final int FAILURE_BYTES = 128;

  final Quota quota = new Quota(this::usedBytes);
  final Suspects suspects;
  private final Program<C, V, R> program;
  private final Answers answers;
  private final int[] slotsAhead = new int[64];
  private Image<V> image;
  private long itemsRun;

  /** Whether the batch in hand is held to the codec rules of version 2. */
  private boolean strict;

  /** The proposer's side of a batch. */
  interface Callers<R> {
    int count();

    Completion<R> completion(int index);

    /** The item found too little room in its batch's share, and has left nothing behind. */
    void ranShort(int index, Decoder item);
  }

  /** The command needed more room than it had, and was taken back. */
  private static final class Shortage extends Exception {
    private static final long serialVersionUID = 1;

    Shortage() {
      super(null, null, false, false);
    }
  }

  Applier(Context context, Program<C, V, R> program, Answers answers) {
    this.program = program;
    this.answers = answers;
    this.suspects = new Suspects(context);
    this.image = new Image<>(program.values());
  }

  Image<V> image() {
    return image;
  }

  /** A count, which only grows, of the commands that have run in this process. */
  long itemsRun() {
    return itemsRun;
  }

  private long usedBytes() {
    Table<V> values = image.values();
    return (values.isLive() ? program.machine().dataBytes() : values.bytes())
        + image.sessions().bytes();
  }

  void replace(Image<V> next, Baseline baseline, Moment moment) {
    image = next;
    quota.adopt(baseline);
    program.machine().restored(view(Keys.all(), moment));
  }

  /** Lets go of the state, to make room for another. */
  void discard() {
    replace(blankImage(), quota.baseline(), new Moment(0, 0, 1));
  }

  Image<V> blankImage() {
    return new Image<>(program.values());
  }

  /** Version 1 kept values as objects. */
  void leaveFirstVersion() {
    try {
      image.values().encodeAll();
    } catch (UnwritableValueException e) {
      throw Suspects.stop(e);
    }
  }

  /** What the data takes by its machine's count, if that keeps one. */
  long dataBytes() {
    long counted = program.machine().dataBytes();
    return counted > 0 ? counted : usedBytes();
  }

  StateView<V> view(Keys keys, Moment moment) {
    return image.values().view(keys, moment, quota);
  }

  /** Runs the items, and answers each if this replica has their callers. */
  void run(Epoch epoch, Command command, Decoder items, @Nullable Callers<R> callers) {
    SplittableRandom nonces = new SplittableRandom(command.time() ^ Long.reverse(command.id()));
    Stamp stamp = Stamp.read(items, command.time(), epoch.version());
    quota.beginBatch(epoch, stamp, command.body().footprint().isAll());
    strict = epoch.version().curia() > 1;
    List<Item<C>> ahead = new ArrayList<>();
    int cluster = Long.hashCode(epoch.cluster());
    CommandName reached = new CommandName(cluster, epoch.number(), command.id(), 0);
    int index = 0;
    try {
      while (items.remaining() > 0) {
        ahead.clear();
        while (items.remaining() > 0 && ahead.size() < slotsAhead.length) {
          reached =
              new CommandName(cluster, epoch.number(), command.id(), index + ahead.size() + 1);
          boolean wanted = suspects.admits(reached, items);
          suspects.enter(reached);
          ahead.add(Item.decode(items, program, reached, strict, wanted));
        }
        prefetch(ahead);
        for (Item<C> item : ahead) {
          reached = item.name();
          itemsRun++;
          suspects.enter(reached);
          run(item, stamp.time(), nonces.nextLong(), callers, index);
          suspects.survived(reached);
          index++;
        }
        quota.pulse();
      }
    } catch (Throwable fatal) {
      RuntimeException unknown =
          new UnknownOutcomeException("this replica has stopped at command " + reached);
      for (int left = index; callers != null && left < callers.count(); left++) {
        answers.fail(callers.completion(left), unknown);
      }
      throw explained(fatal, reached);
    } finally {
      suspects.leave();
    }
  }

  private static UncheckedIOException explained(Throwable fatal, CommandName name) {
    if (fatal instanceof UnknownCommandException) {
      return Context.stop(
          "cannot run command %s: %s. Start a release of the program that knows it"
              .formatted(name, fatal.getMessage()));
    }
    return fatal instanceof UncheckedIOException stop ? stop : Suspects.stop(name, fatal);
  }

  /** Has the store fetch the keys of a few items from memory together. */
  private void prefetch(List<Item<C>> ahead) {
    int hinted = 0;
    for (Item<C> item : ahead) {
      // The slot of a key without a tag is its hash.
      int[] slots = item.keys().writtenSlots();
      if (slots.length > 0) {
        slotsAhead[hinted++] = slots[0];
      }
    }
    if (hinted > 1) {
      image.values().prefetch(slotsAhead, hinted);
    }
  }

  private void run(Item<C> item, Moment time, long nonce, @Nullable Callers<R> callers, int index) {
    Completion<R> completion = callers == null ? null : callers.completion(index);
    quota.beginCommand();
    try {
      Key session = item.session();
      if (session == null) {
        answer(completion, apply(item, time, nonce, completion != null));
      } else if (item.kind() == Batch.END_SESSION) {
        image.sessions().remove(session);
        answer(completion, null);
      } else {
        answer(completion, runInSession(session, item, time, nonce));
      }
    } catch (CommandFailedException e) {
      if (completion != null) {
        answers.fail(completion, e);
      }
    } catch (Shortage shortage) {
      onShortage(item, callers, index);
    }
  }

  private void onShortage(Item<C> item, @Nullable Callers<R> callers, int index) {
    Room room = quota.room();
    if (room.isExact()) {
      quota.noteRefusal();
    }
    if (callers != null && room.isExact()) {
      answers.fail(
          callers.completion(index),
          new UnavailableException(
              "there is no room for what the command adds: the data is limited to %d bytes"
                  .formatted(room.limitBytes())));
    } else if (callers != null) {
      callers.ranShort(index, item.bytes());
    }
  }

  /** The end of a session has no result, and its completion asks for none. */
  @SuppressWarnings("NullAway")
  private void answer(@Nullable Completion<R> completion, @Nullable R result) {
    if (completion != null) {
      // What the caller does next is not the command's doing.
      suspects.leave();
      answers.succeed(completion, result);
    }
  }

  private R runInSession(Key key, Item<C> item, Moment time, long nonce) throws Shortage {
    long sequence = item.sequence();
    Session last = image.sessions().get(key);
    if (last != null && sequence <= last.sequence()) {
      return repeat(last, sequence);
    }
    // A failure must be recorded whatever the room, so a new session needs some before it runs.
    if (last == null && quota.room().freeBytes() < image.sessions().growth(key, FAILURE_BYTES)) {
      throw new Shortage();
    }
    try {
      return apply(item, time, nonce, true);
    } catch (CommandFailedException e) {
      // Only the type is kept: the JVM may leave out a message on one replica and not on another.
      String type = Objects.requireNonNullElse(e.getCause(), e).getClass().getName();
      byte[] record = new Session(sequence, true, type.getBytes(UTF_8)).toBytes();
      image.sessions().load(key, new Decoder(record));
      throw e;
    }
  }

  private R repeat(Session last, long sequence) {
    if (sequence < last.sequence()) {
      throw new CommandFailedException(
          "command " + sequence + " was not run now, since its session is at " + last.sequence());
    }
    if (last.failed()) {
      throw new CommandFailedException(new String(last.outcome(), UTF_8));
    }
    try {
      return program.results().decode(new Decoder(last.outcome()));
    } catch (Exception e) {
      throw new CommandFailedException(e);
    }
  }

  private R apply(Item<C> item, Moment time, long nonce, boolean wanted) throws Shortage {
    C command = item.command();
    if (command == null) {
      throw new CommandFailedException("the operator had the command skipped");
    }
    var terms = new Transaction.Terms(item.bytes().remaining(), strict, item.name());
    Transaction<V> changes = image.values().begin(item.keys(), time, nonce, wanted, quota, terms);
    Key session = item.session();
    byte[] record = null;
    R result;
    try {
      result = program.machine().apply(command, changes.state());
      if (session != null) {
        Encoder encoded = new Encoder();
        program.results().encode(result, encoded);
        record = new Session(item.sequence(), false, encoded.toBytes()).toBytes();
      }
    } catch (UnknownCommandException unknown) {
      throw unknown;
    } catch (Exception e) {
      changes.fail();
      throw new CommandFailedException(e);
    }
    if (session == null || record == null) {
      commit(changes, 0, time);
    } else {
      commit(changes, image.sessions().growth(session, record.length), time);
      image.sessions().load(session, new Decoder(record));
      quota.noteStored(record.length);
    }
    return result;
  }

  private void commit(Transaction<V> changes, long moreBytes, Moment time) throws Shortage {
    boolean kept = false;
    try {
      kept = changes.commit(moreBytes);
    } catch (Exception e) {
      throw new CommandFailedException(e);
    } finally {
      if (!kept) {
        // The machine believes that the command ran, and may have put that into an index of its
        // own.
        program.machine().restored(view(Keys.all(), time));
      }
    }
    if (!kept) {
      throw new Shortage();
    }
  }
}
