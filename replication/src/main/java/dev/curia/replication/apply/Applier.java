package dev.curia.replication.apply;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.change.Position;
import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.KeySlots;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.SequenceException;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownCommandException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Baseline;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.CommandName;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Program;
import dev.curia.replication.model.Stamp;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.server.Completion;
import dev.curia.replication.server.LiveMachine;
import dev.curia.replication.server.Room;
import dev.curia.replication.store.Moment;
import dev.curia.replication.store.Table;
import dev.curia.replication.store.TableEdits;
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
public final class Applier<C, V, R> {

  public final Quota quota = new Quota(this::usedBytes);
  public final Suspects suspects;
  private final Program<C, V, R> program;
  private final Answers answers;
  private final ChangeFeed feed;
  private final TimerChanges<C> timerChanges;
  private final int[] slotsAhead = new int[64];
  private Image<V> image;
  private long itemsRun;

  // Those of the batch in hand.
  private Version version = Version.FIRST;
  private long timestamp;

  /** The proposer's side of a batch. */
  public interface Callers<R> {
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

  public Applier(Context context, Program<C, V, R> program, Answers answers, ChangeFeed feed) {
    this.program = program;
    this.feed = feed;
    this.timerChanges = new TimerChanges<>(program, () -> image().timers());
    this.answers = answers;
    this.suspects = new Suspects(context);
    this.image = new Image<>(program.values());
  }

  public Image<V> image() {
    return image;
  }

  /** A count, which only grows, of the commands that have run in this process. */
  public long itemsRun() {
    return itemsRun;
  }

  private long usedBytes() {
    Table<V> values = image.values();
    return (values.isLive() ? countedBytes() : values.bytes())
        + image.sessions().bytes()
        + image.timers().bytes();
  }

  private long countedBytes() {
    return program.machine() instanceof LiveMachine<?, ?, ?> counting ? counting.dataBytes() : 0;
  }

  public void replace(Image<V> next, Baseline baseline, Moment moment) {
    image = next;
    next.sessions().reindex(quota::pulse);
    next.timers().reindex(quota::pulse);
    quota.adopt(baseline);
    program.machine().restored(view(Keys.all(), moment));
  }

  /** Lets go of the state, to make room for another. */
  public void discard() {
    replace(blankImage(), quota.baseline(), new Moment(0, 0, 1));
  }

  public Image<V> blankImage() {
    return new Image<>(program.values());
  }

  /** Version 1 kept values as objects. */
  public void leaveFirstVersion() {
    try {
      image.values().encodeAll();
    } catch (UnwritableValueException e) {
      throw Suspects.stop(e);
    }
  }

  /** What the data takes by its machine's count, if that keeps one. */
  public long dataBytes() {
    long counted = countedBytes();
    return counted > 0 ? counted : usedBytes();
  }

  /** The keys that the machine's users see. */
  public long keys() {
    return image.values().size()
        - (program.machine() instanceof LiveMachine<?, ?, ?> live ? live.hiddenKeys() : 0);
  }

  public StateView<V> view(Keys keys, Moment moment) {
    return image.values().view(keys, moment, quota);
  }

  /** Runs the items, and answers each if this replica has their callers. */
  public void run(Epoch epoch, Command command, Decoder items, @Nullable Callers<R> callers) {
    SplittableRandom nonces = new SplittableRandom(command.time() ^ Long.reverse(command.id()));
    Stamp stamp = Stamp.read(items, command.time(), epoch.version());
    quota.beginBatch(epoch, stamp, command.body().footprint().isAll());
    version = epoch.version();
    timestamp = command.time();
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
          ahead.add(Item.decode(items, program, reached, isStrict(), wanted));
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
      int[] slots = KeySlots.written(item.keys());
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
      Key owner = item.owner();
      if (owner == null) {
        answer(completion, apply(item, time, nonce, completion != null));
      } else if (item.kind() == Batch.SESSION_COMMAND) {
        answer(completion, runInSession(owner, item, time, nonce));
      } else {
        if (item.kind() == Batch.TIMER) {
          fire(owner, item, time, nonce);
        } else {
          endSession(owner, item);
        }
        answer(completion, null);
      }
    } catch (CommandFailedException | SequenceException e) {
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

  /** A timer and the end of a session have no result, and their completions ask for none. */
  @SuppressWarnings("NullAway")
  private void answer(@Nullable Completion<R> completion, @Nullable R result) {
    if (completion != null) {
      // What the caller does next is not the command's doing.
      suspects.leave();
      answers.succeed(completion, result);
    }
  }

  /** Whether the batch in hand is held to the rules of version 2. */
  private boolean isStrict() {
    return version.curia() > 1;
  }

  private void fire(Key key, Item<C> item, Moment time, long nonce) throws Shortage {
    Timer timer = image.timers().get(key);
    if (timer == null || timer.serial() != item.number() || timer.atMicros() > time.nowMicros()) {
      return;
    }
    image.timers().remove(key);
    try {
      apply(item, time, nonce, false);
    } catch (Shortage shortage) {
      image.timers().put(key, timer);
      throw shortage;
    }
  }

  private void endSession(Key key, Item<C> item) {
    Session last = image.sessions().get(key);
    if (last != null && (item.kind() == Batch.END_SESSION || last.usedMicros() == item.number())) {
      image.sessions().remove(key);
    }
  }

  private R runInSession(Key key, Item<C> item, Moment time, long nonce) throws Shortage {
    Session last = image.sessions().get(key);
    if (last != null && item.number() <= last.sequence()) {
      return repeat(last, item);
    }
    // A failure must be recorded whatever the room, so a new session needs some before it runs.
    long failureGrowth = image.sessions().growth(key, Session.FAILURE_BYTES);
    if (last == null && quota.room().freeBytes() < failureGrowth) {
      throw new Shortage();
    }
    try {
      return apply(item, time, nonce, true);
    } catch (CommandFailedException e) {
      Throwable thrown = Objects.requireNonNullElse(e.getCause(), e);
      image.sessions().put(key, Session.ofFailure(item.number(), thrown, detailsOf(item, time)));
      throw e;
    }
  }

  private Session.@Nullable Details detailsOf(Item<C> item, Moment time) {
    return isStrict() ? new Session.Details(item.fingerprint(), time.latestMicros(), "") : null;
  }

  private R repeat(Session last, Item<C> item) {
    if (item.number() < last.sequence()) {
      throw new SequenceException(
          "the session has gone on to command %d, and no longer knows what became of %d"
              .formatted(last.sequence(), item.number()),
          last.sequence());
    } else if (last.details() != null && last.details().fingerprint() != item.fingerprint()) {
      throw new SequenceException(
          "the session has run a different command as number " + last.sequence(), last.sequence());
    } else if (last.failed()) {
      throw last.failure(program.machine().getClass().getClassLoader());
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
    timerChanges.begin(version, nonce);
    var terms =
        new TableEdits.Terms(
            item.bytes().remaining(), isStrict(), item.name(), timerChanges, feed.isHeard());
    TableEdits<V> changes = image.values().begin(item.keys(), time, nonce, wanted, quota, terms);
    Key key = item.kind() == Batch.SESSION_COMMAND ? item.owner() : null;
    Session session = null;
    R result;
    try {
      result = program.machine().apply(command, changes.state());
      if (key != null) {
        Encoder encoded = new Encoder();
        program.results().encode(result, encoded);
        session = new Session(item.number(), false, encoded.toBytes(), detailsOf(item, time));
      }
    } catch (UnknownCommandException unknown) {
      throw unknown;
    } catch (Exception e) {
      changes.fail();
      report(item.name(), changes);
      throw new CommandFailedException(e);
    }
    if (key == null || session == null) {
      commit(changes, timerChanges.growth(), time);
    } else {
      long growth = image.sessions().growth(key, image.sessions().encode(session).length);
      commit(changes, growth + timerChanges.growth(), time);
      quota.noteStored(image.sessions().put(key, session));
    }
    timerChanges.commit(quota);
    report(item.name(), changes);
    return result;
  }

  private void report(CommandName name, TableEdits<V> changes) {
    if (feed.isHeard()) {
      feed.add(new Position(name.epoch(), timestamp, name.batch(), name.number()), changes);
    }
  }

  private void commit(TableEdits<V> changes, long moreBytes, Moment time) throws Shortage {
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
